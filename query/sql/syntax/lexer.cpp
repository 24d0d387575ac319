#include "query/sql/syntax/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <boost/locale/utf.hpp>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include "base/text.hpp"
#include "query/expression/utf16.hpp"

namespace henge::sql::syntax {
namespace {

bool isDigit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool isOfWord(std::int32_t character) {
  return character == '_' || character == '$' || u_hasBinaryProperty(character, UCHAR_XID_CONTINUE) != 0;
}

/// \00F6 and \+01F600 are characters by their codes.
std::string withoutEscapes(const Token& token, char escape) {
  icu::UnicodeString result;
  std::string_view rest = token.text;
  for (auto at = rest.find(escape); at != std::string_view::npos; at = rest.find(escape)) {
    result += icu::UnicodeString::fromUTF8(rest.substr(0, at));
    rest.remove_prefix(at + 1);
    if (rest.starts_with(escape)) {
      result += static_cast<char16_t>(escape);
      rest.remove_prefix(1);
      continue;
    }
    const bool isLong = rest.starts_with('+');
    const std::ptrdiff_t length = isLong ? 6 : 4;
    const auto digits = rest.substr(isLong ? 1 : 0, length);
    std::uint32_t code = 0;
    const auto* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr;
    if (end - digits.data() != length || code > UCHAR_MAX_VALUE) {
      ast::failAt(token.position,
                  "A Unicode escape needs four hexadecimal digits, or a plus and six, in [{}]",
                  excerpt(token.written));
    }
    result += static_cast<UChar32>(code);
    rest.remove_prefix(end - rest.data());
  }
  result += icu::UnicodeString::fromUTF8(rest);
  std::string text;
  return result.toUTF8String(text);
}

}  // namespace

Token Lexer::next() {
  skipSpaceAndComments();
  Token token{.position = position_, .written = rest_};
  if (!rest_.empty()) {
    read(token);
  }
  token.written = token.written.substr(0, rest_.data() - token.written.data());
  return token;
}

std::pair<std::int32_t, std::size_t> Lexer::character() const {
  const auto* end = rest_.begin();
  const auto code = boost::locale::utf::utf_traits<char>::decode(end, rest_.end());
  return {static_cast<std::int32_t>(code), end - rest_.begin()};
}

std::string_view Lexer::advance(std::size_t bytes) {
  const auto passed = rest_.substr(0, bytes);
  for (std::size_t at = 0; at < passed.size(); ++at) {
    if (passed[at] == '\n' || (passed[at] == '\r' && byteAt(at + 1) != '\n')) {
      position_ = {position_.line + 1, 1};
    } else if (!U8_IS_TRAIL(passed[at])) {
      ++position_.column;
    }
  }
  rest_.remove_prefix(passed.size());
  return passed;
}

void Lexer::skipSpaceAndComments() {
  while (true) {
    advance(rest_.find_first_not_of(" \t\r\n\f"));
    if (rest_.starts_with("--") || rest_.starts_with("//")) {
      advance(rest_.find_first_of("\r\n"));
    } else if (rest_.starts_with("/*")) {
      const auto end = rest_.find("*/", 2);
      if (end == std::string_view::npos) {
        ast::failAt(position_, "A comment is never closed with */");
      }
      advance(end + 2);
    } else {
      return;
    }
  }
}

void Lexer::read(Token& token) {
  static constexpr std::array<std::string_view, 7> kPairs{"<=", ">=", "<>", "!=", "||", "::", "=>"};
  const char first = rest_.front();
  if (first == '\'' || first == '"') {
    readQuoted(token);
  } else if ((first == 'U' || first == 'u') && byteAt(1) == '&' && (byteAt(2) == '\'' || byteAt(2) == '"')) {
    readUnicodeQuoted(token);
  } else if (isDigit(first) || (first == '.' && isDigit(byteAt(1)))) {
    readNumber(token);
  } else if (isOfWord(character().first)) {
    readWord(token);
  } else if (std::string_view("()[]{},.;:?+-*/%=<>!|&^~").find(first) != std::string_view::npos) {
    token.kind = Token::Kind::Sign;
    token.text = advance(std::ranges::find(kPairs, rest_.substr(0, 2)) != kPairs.end() ? 2 : 1);
  } else {
    refuseCharacter();
  }
}

void Lexer::readWord(Token& token) {
  while (!rest_.empty() && isOfWord(character().first)) {
    token.text += advance(character().second);
  }
  token.kind = Token::Kind::Word;
  token.text = expression::inUpperCase(token.text);
  // A character set before a string changes nothing, since all text is Unicode.
  if (byteAt(0) == '\'' && (token.text == "N" || token.text.starts_with("_UTF") || token.text == "_LATIN1")) {
    token.text.clear();
    readQuoted(token);
  }
}

void Lexer::readNumber(Token& token) {
  const auto pastDigits = [&](std::size_t at) {
    while (isDigit(byteAt(at))) {
      ++at;
    }
    return at;
  };
  std::size_t end = pastDigits(0);
  if (byteAt(end) == '.') {
    end = pastDigits(end + 1);
  }
  if (byteAt(end) == 'e' || byteAt(end) == 'E') {
    const std::size_t exponent = end + (byteAt(end + 1) == '+' || byteAt(end + 1) == '-' ? 2 : 1);
    end = isDigit(byteAt(exponent)) ? pastDigits(exponent) : end;
  }
  token.kind = Token::Kind::Number;
  token.text = advance(end);
  // Else 0x1F and 1_000 would be read as a number and its alias.
  if (!rest_.empty() && isOfWord(character().first)) {
    ast::failAt(token.position,
                "The number [{}] runs into a word. A name that starts with a digit needs double quotes",
                excerpt(token.text));
  }
}

void Lexer::readQuoted(Token& token) {
  const char quote = advance(1).front();
  token.kind = quote == '"' ? Token::Kind::QuotedName : Token::Kind::String;
  while (true) {
    const auto end = rest_.find(quote);
    if (end == std::string_view::npos) {
      ast::failAt(token.position, "A {} is never closed with [{}]", quote == '"' ? "quoted name" : "string",
                  quote);
    }
    token.text += advance(end);
    advance(1);
    if (byteAt(0) != quote) {
      return;
    }
    token.text += advance(1);
  }
}

void Lexer::readUnicodeQuoted(Token& token) {
  static constexpr std::string_view kKeyword = "uescape";
  advance(2);
  readQuoted(token);
  token.written = token.written.substr(0, rest_.data() - token.written.data());
  skipSpaceAndComments();
  char escape = '\\';
  if (lowerCase(rest_.substr(0, kKeyword.size())) == kKeyword) {
    advance(kKeyword.size());
    skipSpaceAndComments();
    if (byteAt(0) != '\'' || byteAt(2) != '\'') {
      ast::failAt(position_, "UESCAPE needs one ASCII character in single quotes");
    }
    escape = advance(3)[1];
  }
  token.text = withoutEscapes(token, escape);
}

void Lexer::refuseCharacter() const {
  const auto [code, length] = character();
  const auto written = rest_.substr(0, length);
  if (code < 0) {
    ast::failAt(position_, "The statement is not valid UTF-8");
  }
  if (code == '`') {
    ast::failAt(position_, "Found a backtick. Names are quoted with double quotes, as in \"name\"");
  }
  if (u_hasBinaryProperty(code, UCHAR_QUOTATION_MARK) != 0) {
    ast::failAt(position_, "Found the typographic quote [{}]. Type ' around a string and \" around a name",
                written);
  }
  if (u_isUWhiteSpace(code) != 0) {
    ast::failAt(position_, "Found a non-breaking or other special space (U+{:04X}). Type a plain space",
                code);
  }
  if (u_isgraph(code) == 0 || u_hasBinaryProperty(code, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) != 0) {
    ast::failAt(position_, "Found an invisible character (U+{:04X})", code);
  }
  ast::failAt(position_, "Found the character [{}] (U+{:04X}), which has no meaning outside quotes", written,
              code);
}

}  // namespace henge::sql::syntax
