#include "ingest/task/secrets.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/json_mask.hpp"
#include "ingest/sql/sql_spec.hpp"

namespace henge {
namespace {

bool describesRows(std::string_view key) {
  return key == "dataSchema" || key == "inputFormat" || key == "data";
}

/// Also as Hadoop's properties spell them, such as fs.s3a.access.key.
bool namesSecret(std::string_view key) {
  static const RE2 kSecret(
      "(?i)password|secret|token|credential|(access|account|api|private).?key|"
      R"(jaas|keystore\.key|key\.pem|oauthbearer\.config|user\.info)");
  return RE2::PartialMatch(key, kSecret);
}

std::optional<std::string> maskSecret(std::span<const std::string_view> keys, std::string_view value) {
  if (keys.empty() || std::ranges::any_of(keys, describesRows)) {
    return std::nullopt;
  }
  // A provider's type and variables only say where the secret is.
  const bool isPointer = keys.back() == "type" || keys.back() == "variable" ||
                         (keys.size() > 1 && keys[keys.size() - 2] == "variables");
  const bool isSecret = (!isPointer && std::ranges::any_of(keys, namesSecret)) ||
                        value.find("PRIVATE KEY-----") != std::string_view::npos;
  if (isSecret || std::ranges::find(keys, "requestHeaders") != keys.end()) {
    return std::string(kMaskedSecret);
  }
  static const RE2 kLogin("://[^/]*@");
  static const RE2 kQuery(R"((?is)(https?://[^?]*\?).*)");
  std::string masked(value);
  RE2::GlobalReplace(&masked, kLogin, "://******@");
  RE2::Replace(&masked, kQuery, R"(\1******)");
  return masked == value ? std::nullopt : std::optional(masked);
}

using Keys = std::span<const std::string_view>;

bool isMasked(Keys keys, std::string_view value) {
  return std::ranges::none_of(keys, describesRows) && (value == kMaskedSecret || value.ends_with("?******") ||
                                                       value.find("://******@") != std::string_view::npos);
}

/// Not joined, since a key may hold a dot, and a secret could then be moved to where it is not masked.
using SpecPath = std::vector<std::string>;

/// The same whether or not the spec has a "spec" around its parts.
SpecPath pathInSpec(Keys keys) {
  return {keys.begin() + (!keys.empty() && keys[0] == "spec" ? 1 : 0), keys.end()};
}

template <class Visit>
void visitValues(std::string_view spec, Visit visit) {
  std::ignore = maskJson(spec, [&](Keys keys, std::string_view value) {
    visit(keys, value);
    return std::optional<std::string>();
  });
}

std::set<std::string> brokersNamedIn(std::string_view spec) {
  std::set<std::string> brokers;
  visitValues(spec, [&](Keys keys, std::string_view value) {
    if (std::ranges::find(keys, "bootstrap.servers") != keys.end()) {
      brokers.emplace(value);
    }
  });
  return brokers;
}

/// By their path and how they are shown. Those of one list share both.
std::multimap<std::pair<SpecPath, std::string>, std::string> secretsIn(std::string_view spec) {
  std::multimap<std::pair<SpecPath, std::string>, std::string> secrets;
  visitValues(spec, [&](Keys keys, std::string_view value) {
    if (const auto masked = maskSecret(keys, value)) {
      secrets.emplace(std::pair(pathInSpec(keys), *masked), value);
    }
  });
  return secrets;
}

}  // namespace

std::string specWithoutSecrets(std::string_view spec) {
  return isSqlSpec(spec) ? sqlSpecWithoutSecrets(spec) : maskJson(spec, maskSecret);
}

bool hasMaskedSecrets(std::string_view spec) {
  bool found = false;
  visitValues(spec, [&](Keys keys, std::string_view value) { found = found || isMasked(keys, value); });
  return found;
}

std::string withStoredSecrets(std::string_view posted, std::string_view stored) {
  if (!hasMaskedSecrets(posted)) {
    return std::string(posted);
  }
  stored = stored.empty() ? "{}" : stored;
  const auto secrets = secretsIn(stored);
  // Otherwise whoever may post a spec could have the secret sent to a server of theirs.
  const bool keepsBrokers = brokersNamedIn(posted) == brokersNamedIn(stored);
  return maskJson(posted, [&](Keys keys, std::string_view value) -> std::optional<std::string> {
    if (!isMasked(keys, value)) {
      return std::nullopt;
    }
    const std::pair place(pathInSpec(keys), std::string(value));
    if (secrets.count(place) != 1 || !keepsBrokers) {
      fail(ErrorKind::InvalidInput, "Field [{}]: is masked, and {}; give the secret itself",
           excerpt(fmt::format("{}", fmt::join(place.first, "."))),
           secrets.count(place) == 1 ? "bootstrap.servers has changed" : "no stored spec of this id has it");
    }
    return secrets.find(place)->second;
  });
}

}  // namespace henge
