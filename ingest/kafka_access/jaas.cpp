#include "ingest/kafka_access/jaas.hpp"

#include <map>

#include <re2/re2.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace henge {
namespace {

[[noreturn]] void failJaasSyntax() {
  fail(ErrorKind::InvalidInput, R"(must read like: org.apache.kafka.common.security.plain.PlainLoginModule )"
                                R"(required username="NAME" password="SECRET";)");
}

/// Spaces and comments. A backslash that continued a line of a properties file is often copied along.
void skipJaasSpace(re2::StringPiece& rest) {
  static const RE2 kSpace(R"((?s)(?:\s|\\\s|//[^\n]*|/\*.*?\*/)*)");
  RE2::Consume(&rest, kSpace);
}

/// By the rules of Java's StreamTokenizer, with which Kafka reads it.
std::string withoutJaasEscapes(re2::StringPiece rest) {
  static const RE2 kOctal(R"(\\([0-3][0-7]{2}|[0-7]{1,2}))");
  static constexpr std::string_view kLetters = "abfnrtv";
  static constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v";
  std::string text;
  while (!rest.empty()) {
    if (unsigned code = 0; RE2::Consume(&rest, kOctal, RE2::Octal(&code))) {
      // The code is that of a character, which goes to the broker as UTF-8.
      if (code >= 0x80) {
        text += static_cast<char>(0xC0U | (code >> 6U));
        code = 0x80U | (code & 0x3FU);
      }
      text += static_cast<char>(code);
      continue;
    }
    const bool isEscape = rest[0] == '\\';
    const char letter = rest[isEscape ? 1 : 0];
    const auto meaning = isEscape ? kLetters.find(letter) : std::string_view::npos;
    text += meaning == std::string_view::npos ? letter : kMeanings[meaning];
    rest.remove_prefix(isEscape ? 2 : 1);
  }
  return text;
}

std::string takeJaasValue(re2::StringPiece& rest) {
  static const RE2 kQuoted(R"re((?s)("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'))re");
  static const RE2 kWord(R"(([^\s;"'\\]+))");
  std::string value;
  if (RE2::Consume(&rest, kQuoted, &value)) {
    return withoutJaasEscapes({value.data() + 1, value.size() - 2});
  }
  if (!RE2::Consume(&rest, kWord, &value)) {
    failJaasSyntax();
  }
  return value;
}

void takeJaasModule(re2::StringPiece& rest) {
  static const RE2 kModule(
      R"((?:[\w$]+\.)*(\w*LoginModule)\s+(?i:required|requisite|sufficient|optional)\b)");
  std::string name;
  skipJaasSpace(rest);
  if (!RE2::Consume(&rest, kModule, &name)) {
    failJaasSyntax();
  }
  if (name != "PlainLoginModule" && name != "ScramLoginModule") {
    fail(ErrorKind::InvalidInput, "[{}] is not supported; use PlainLoginModule or ScramLoginModule",
         excerpt(name));
  }
}

}  // namespace

SaslLogin readJaasLogin(std::string_view text) {
  static const RE2 kOption(R"(([\w.$-]+)\s*=\s*)");
  re2::StringPiece rest(text.data(), text.size());
  takeJaasModule(rest);
  std::map<std::string, std::string> options;
  std::string name;
  for (skipJaasSpace(rest); RE2::Consume(&rest, kOption, &name); skipJaasSpace(rest)) {
    options[name] = takeJaasValue(rest);
  }
  rest.remove_prefix(rest.starts_with(";") ? 1 : 0);
  skipJaasSpace(rest);
  if (!rest.empty() || options["username"].empty() || options["password"].empty()) {
    failJaasSyntax();
  }
  if (lowerCase(options["tokenauth"]) == "true") {
    fail(ErrorKind::InvalidInput, "[tokenauth] is not supported; log in with a user's name and password");
  }
  return {options["username"], options["password"]};
}

}  // namespace henge
