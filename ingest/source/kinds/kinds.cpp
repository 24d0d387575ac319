#include "ingest/source/kinds/kinds.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxInputFiles = 250'000;

Secret plainSecret(const JsonField& field) {
  return [text = field.text()] { return text; };
}

Secret environmentSecret(const JsonField& provider) {
  noteReach({Reach::Kind::Machine, "a secret from the environment"});
  return [variable = provider["variable"].text()] {
    auto value = environmentValue(variable);
    if (!value) {
      fail(ErrorKind::InvalidInput,
           "The environment variable [{}] is not set on the node that reads the input", excerpt(variable));
    }
    return std::move(*value);
  };
}

}  // namespace

void checkFileCount(std::size_t files) {
  if (files > kMaxInputFiles) {
    fail(ErrorKind::ResourceLimit, "The source has more than the limit of {} files; load it in several tasks",
         kMaxInputFiles);
  }
}

Secret readSecret(const JsonField& field) {
  if (!field.isObject()) {
    return field.present() ? plainSecret(field) : nullptr;
  }
  static const Choices<bool> kIsInEnvironment{{"default", false}, {"environment", true}};
  return field["type"].chooseOr(kIsInEnvironment, false) ? environmentSecret(field)
                                                         : plainSecret(field["password"]);
}

Patience readPatience(const JsonField& source) {
  constexpr Patience kDefault;
  constexpr Millis kLongestTimeout = std::chrono::days(1);
  return {std::min(Millis(source["fetchTimeout"].integerOr(kDefault.timeout.count(), 1)), kLongestTimeout),
          static_cast<std::uint32_t>(
              std::min<std::int64_t>(source["maxFetchRetry"].integerOr(kDefault.retries, 0), UINT32_MAX))};
}

}  // namespace henge
