#include "ingest/task/secrets.hpp"

#include <algorithm>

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
  static const RE2 kSecret("(?i)password|secret|token|credential|(access|account|api|private).?key");
  return RE2::PartialMatch(key, kSecret);
}

std::optional<std::string> maskSecret(std::span<const std::string_view> keys, std::string_view value) {
  if (keys.empty() || std::ranges::any_of(keys, describesRows)) {
    return std::nullopt;
  }
  // A password provider's type and variable only say where the secret is.
  const bool isSecret =
      keys.back() != "type" && keys.back() != "variable" && std::ranges::any_of(keys, namesSecret);
  if (isSecret || std::ranges::find(keys, "requestHeaders") != keys.end()) {
    return "******";
  }
  static const RE2 kLogin("://[^/]*@");
  static const RE2 kQuery(R"((?is)(https?://[^?]*\?).*)");
  std::string masked(value);
  RE2::GlobalReplace(&masked, kLogin, "://******@");
  RE2::Replace(&masked, kQuery, R"(\1******)");
  return masked == value ? std::nullopt : std::optional(masked);
}

}  // namespace

std::string specWithoutSecrets(std::string_view spec) {
  return isSqlSpec(spec) ? sqlSpecWithoutSecrets(spec) : maskJson(spec, maskSecret);
}

}  // namespace henge
