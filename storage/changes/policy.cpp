// The change of one entry of the policy.
#include "storage/policy/policy.hpp"

#include "storage/audit.hpp"
#include "storage/changes/settings.hpp"

namespace henge {
namespace {

void checkEntryName(std::string_view name) {
  constexpr std::size_t kMaxLetters = 100;
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("._-@").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (name.empty() || name.size() > kMaxLetters || !std::ranges::all_of(name, isPlain) ||
      name.starts_with('.')) {
    fail(ErrorKind::InvalidInput,
         "A name has up to {} ASCII letters, digits and ._-@, and no dot first; [{}] will not do",
         kMaxLetters, excerpt(name));
  }
}

void refuseLockOut(const Policy& policy, const PutPolicy& change, Timestamp now) {
  const auto& sender = change.sender;
  if (sender.name == kInProcess) {
    return;
  }
  const auto address = policy.networks.clientOf({sender.peer, sender.forwardedFor});
  if (!policy.networks.admit(RouteGroup::Admin, address)) {
    fail(ErrorKind::Conflict,
         "This change would lock you out: your address, {}, could not use the admin routes", address);
  }
  const bool isAnonymous = sender.name == kAnonymous;
  const auto letsIn = [&](const auto& entry) {
    const auto& token = entry.second;
    const bool isChanged = change.kind == kTokenKind && change.name == token.name;
    return token.rights.isClusterAdmin() && token.isValidAt(isChanged ? kEternity.end : now) &&
           (isAnonymous || token.name == sender.name);
  };
  if (sender.name == kNodeAdmin || (isAnonymous && policy.tokens.empty()) ||
      std::ranges::any_of(policy.tokens, letsIn)) {
    return;
  }
  fail(ErrorKind::Conflict, "This change would lock you out: {}",
       isAnonymous
           ? R"(the first token turns access control on, so it must have "admin": ["*"] and not expire)"
           : "your token would expire, or no longer be an admin's. Make the change with another admin's "
             "token");
}

}  // namespace

void decideChange(Decision& decision, const PutPolicy& change) {
  checkEntryName(change.name);
  const auto key = fmt::format("{}{}/{}", kPolicySettings, change.kind, change.name);
  std::map<std::string, std::string> settings;
  for (const auto& [rest, json] : findSettings(kPolicySettings, decision.catalog.settings)) {
    settings.emplace(std::string(kPolicySettings) + rest, json);
  }
  if (!change.json && settings.erase(key) == 0) {
    fail(ErrorKind::NotFound, "There is no [{}] among the {}", change.name, change.kind);
  }
  auto json = change.json;
  if (json && change.kind == kClusterKind && settings.contains(key)) {
    json = withStoredToken(*json, settings.at(key));
  }
  if (json && !settings.insert_or_assign(key, *json).second && change.mustBeNew) {
    fail(ErrorKind::Conflict, "There is already a [{}] among the {}", change.name, change.kind);
  }
  if (settings.size() > kMaxPolicyEntries) {
    fail(ErrorKind::ResourceLimit, "The policy may have {} entries", kMaxPolicyEntries);
  }
  if (change.replaces && decision.catalog.settings.count(key) == 0) {
    fail(ErrorKind::NotFound, "There is no [{}] among the {}", change.name, change.kind);
  }
  if (change.replaces && decision.catalog.settings.at(key) != *change.replaces) {
    fail(ErrorKind::Conflict, "Someone else has just changed [{}]", change.name);
  }
  refuseLockOut(Policy::read(settings), change, decision.now);
  decision.record.settings = {{key, json}};
}

}  // namespace henge
