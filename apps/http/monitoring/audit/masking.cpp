#include "apps/http/monitoring/audit/masking.hpp"

#include <re2/re2.h>

#include "base/json_mask.hpp"
#include "base/text.hpp"
#include "ingest/task/secrets.hpp"
#include "query/sql/syntax/parser.hpp"
#include "query/sql/syntax/secrets.hpp"
#include "storage/remote/url.hpp"

namespace henge::http {
namespace {

constexpr std::string_view kSecretNames =
    R"(passw(?:or)?d|secret|token|credential|(?:access|account|api|private).?key|jaas|keystore\.key|key\.pem|)"
    R"(oauthbearer\.config|user\.info|authorization|requestHeaders)";
/// The table functions of SQL that take a source.
constexpr std::string_view kSourceCall = R"re(\b(?:extern|http|s3)"?\s*(?:\(|/\*|--))re";
constexpr std::string_view kIssuedToken = "henge_[0-9a-f]{16,}";

/// Takes any bytes, so that malformed UTF-8 hides nothing.
RE2 patternOf(const std::string& expression) {
  return {"(?is)" + expression, RE2::Latin1};
}

/// Spares nearly all queries the rest.
bool mayHoldSecret(std::string_view text) {
  static const auto kSigns =
      patternOf(fmt::format(R"({}|{}|{}|://|\\/|\\u00)", kSecretNames, kSourceCall, kIssuedToken));
  return RE2::PartialMatch(text, kSigns);
}

bool callsSource(std::string_view text) {
  static const auto kCall = patternOf(std::string(kSourceCall));
  return RE2::PartialMatch(text, kCall);
}

/// Null unless it is a valid statement.
std::optional<std::string> statementWithoutSources(std::string_view text) {
  sql::Request request{std::string(text), {}, std::vector<sql::Parameter>(std::ranges::count(text, '?'))};
  const auto parsed = attempt([&] {
    std::ignore = sql::parseStatement(request.text);
    sql::maskSecrets(request);
  });
  return parsed.ok() ? std::optional(std::move(request.text)) : std::nullopt;
}

void maskUrlsAndTokens(std::string& text) {
  static const auto kLogin = patternOf(R"(://(?:[^/\s]*|[^/\s:"']*:[^\s"']*)@)");
  static const auto kUrlQuery = patternOf(R"((https?://[^?\s]*\?)[^\s'"]*)");
  static const auto kToken = patternOf(std::string(kIssuedToken));
  RE2::GlobalReplace(&text, kLogin, "://******@");
  RE2::GlobalReplace(&text, kUrlQuery, R"(\1******)");
  RE2::GlobalReplace(&text, kToken, "******");
}

/// A statement that can run loses only values, so that its author cannot hide the rest behind a comment.
std::string maskPlainText(std::string_view text) {
  static const auto kName = fmt::format(R"((?:{})[\w.-]*)", kSecretNames);
  static const auto kLiteral = patternOf(fmt::format(R"(({}"?\s*(?:=>|=|<>|!=)\s*)'(?:[^']|'')*'?)", kName));
  static const auto kValue = patternOf(fmt::format(
      R"(({}(?:"?\s*:\s*|=))(?:"(?:[^"\\']|\\.|'')*"|[^\s'>][^\s']*)|(PRIVATE KEY-----)[^']*)", kName));
  static const auto kRest = patternOf(fmt::format(
      R"(({0}\\*["']?\s*(?::|=>|=\s*\\*")|{0}\\*"\s*[\\"{{]|PRIVATE KEY-----|{1}).*)", kName, kSourceCall));
  const auto statement = statementWithoutSources(text);
  auto masked = statement.value_or(std::string(text));
  if (!statement) {
    RE2::Replace(&masked, kRest, R"(\1******)");
  }
  maskUrlsAndTokens(masked);
  RE2::GlobalReplace(&masked, kLiteral, R"(\1'******')");
  RE2::GlobalReplace(&masked, kValue, R"(\1\2******)");
  return masked;
}

/// Throws unless it is JSON.
std::string maskJsonText(std::string_view text) {
  static const auto kName = patternOf(std::string(kSecretNames));
  const bool hasSourceCall = callsSource(text);
  const auto masked = maskJson(text, [&](std::span<const std::string_view> keys, std::string_view value) {
    const auto isSecret = [&](std::string_view key) {
      return RE2::PartialMatch(key, kName) || (hasSourceCall && key == "parameters");
    };
    if (std::ranges::any_of(keys, isSecret)) {
      return std::optional(std::string(kMaskedSecret));
    }
    auto shown = mayHoldSecret(value) ? maskPlainText(value) : std::string(value);
    return shown == value ? std::nullopt : std::optional(std::move(shown));
  });
  auto asSpec = attempt([&] { return specWithoutSecrets(masked); });
  return asSpec.ok() ? asSpec.value() : masked;
}

bool isWordByte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || static_cast<unsigned char>(byte) >= 0x80;
}

}  // namespace

std::string withoutSecrets(std::string_view text) {
  const bool isWhole = text.size() <= kMaxMaskedBytes;
  // A secret that is cut in two may not be known for one, so the cut lies far behind all that is shown.
  text = text.substr(0, kMaxMaskedBytes);
  if (!mayHoldSecret(text)) {
    return std::string(text);
  }
  const auto start = trim(withoutByteOrderMark(text));
  if (isWhole && (start.starts_with('{') || start.starts_with('['))) {
    if (auto masked = attempt([&] { return maskJsonText(text); }); masked.ok()) {
      return std::move(masked.value());
    }
  }
  return maskPlainText(text);
}

std::string valuesWithoutSecrets(std::string_view values, std::string_view statement) {
  return mayHoldSecret(statement) ? std::string(kMaskedSecret) : withoutSecrets(values);
}

std::string messageWithoutSecrets(std::string_view message, std::string_view sent, std::string_view shown) {
  std::string kept;
  // Brackets may quote what was never in the text, such as a parameter's value.
  const bool hidesWords = sent != shown || callsSource(sent);
  for (std::ptrdiff_t brackets = 0; hidesWords && !message.empty();) {
    const auto word = message.substr(0, std::ranges::find_if_not(message, isWordByte) - message.begin());
    if (word.empty()) {
      brackets = std::max<std::ptrdiff_t>(0, brackets + int{message[0] == '['} - int{message[0] == ']'});
      kept += message[0];
    } else {
      const bool mayBeQuoted = brackets > 0 || sent.find(word) != std::string_view::npos;
      kept += mayBeQuoted && shown.find(word) == std::string_view::npos ? kMaskedSecret : word;
    }
    message.remove_prefix(std::max<std::size_t>(word.size(), 1));
  }
  kept += message;
  maskUrlsAndTokens(kept);
  return kept;
}

std::string parametersWithoutSecrets(std::string_view query) {
  static const auto kSuspect = patternOf("key|auth|sig|pass|pwd");
  std::string shown;
  while (!query.empty()) {
    const auto pair = query.substr(0, query.find('&'));
    const auto decoded = decodeUrlPart(pair);
    const auto name = pair.substr(0, pair.find('='));
    shown += shown.empty() ? "" : "&";
    if (mayHoldSecret(decoded) || RE2::PartialMatch(decodeUrlPart(name), kSuspect)) {
      shown += name == pair ? std::string(kMaskedSecret) : fmt::format("{}={}", name, kMaskedSecret);
    } else {
      shown += pair;
    }
    query.remove_prefix(std::min(query.size(), pair.size() + 1));
  }
  return shown;
}

}  // namespace henge::http
