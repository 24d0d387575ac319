#include "storage/policy/sources.hpp"

#include <re2/re2.h>

#include "storage/policy/fields.hpp"

namespace henge {
namespace {

/// By `..`, or by escapes that a server may decode to it.
bool mayLeaveItsFolder(std::string_view place) {
  static const RE2 kWayUp(R"((?i)(^|[/\\]|%2f|%5c)(\.|%2e){2}([/\\;]|%2f|%5c|$)|%25(2e|2f|5c|25))");
  return RE2::PartialMatch({place.data(), place.size()}, kWayUp);
}

std::string withLastSlash(std::string_view place) {
  return fmt::format("{}{}", place, place.ends_with('/') ? "" : "/");
}

}  // namespace

void AllowedSources::add(const JsonField& root) {
  static const RE2 kPlace(R"((/|[a-z][a-z0-9]*://[^/@*]+(/|$))[^*]*)");
  refuseOtherKeys(root, {"places", "callers", "comment"});
  for (const auto& item : root["places"].required().items()) {
    const auto place = item.text();
    if (!RE2::FullMatch(place, kPlace) || mayLeaveItsFolder(place)) {
      item.reject("must be an absolute path or a URL, without a star, a password or [..]");
    }
    listed_.push_back({withLastSlash(place), readCondition(root["callers"])});
  }
}

bool AllowedSources::contain(std::string_view place, std::string_view caller) const {
  const auto folder = withLastSlash(place);
  return !mayLeaveItsFolder(place) && std::ranges::any_of(listed_, [&](const Listed& listed) {
    return folder.starts_with(listed.prefix) && meets(listed.callers, caller);
  });
}

}  // namespace henge
