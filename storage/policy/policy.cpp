#include "storage/policy/policy.hpp"

#include "base/json_mask.hpp"
#include "storage/audit.hpp"

namespace henge {
namespace {

using AddEntry = void (*)(Policy& policy, const std::string& name, const JsonField& root);

/// An entry may name those of an earlier kind.
const Choices<AddEntry>& entryReaders() {
  static const Choices<AddEntry> kReaders{
      {kTokenKind,
       [](Policy& policy, const std::string& name, const JsonField& root) {
         policy.tokens.emplace(root["hash"].text(), Token::read(name, root));
       }},
      {"networks", [](Policy& policy, const std::string& name,
                      const JsonField& root) { policy.networks.add(name, root); }},
      {"sources",
       [](Policy& policy, const std::string&, const JsonField& root) { policy.sources.add(root); }},
      {kClusterKind, [](Policy& policy, const std::string& name,
                        const JsonField& root) { policy.clusters.emplace(name, RemoteCluster::read(root)); }},
      {"blocks",
       [](Policy& policy, const std::string& name, const JsonField& root) { policy.blocks.add(name, root); }},
      {"limits", [](Policy& policy, const std::string& name,
                    const JsonField& root) { policy.limits.emplace(name, QueryLimit::read(root)); }},
      {"routes", [](Policy& policy, const std::string& name,
                    const JsonField& root) { policy.routes.add(name, root, policy.clusters); }},
      {"feeds", addFeed},
  };
  return kReaders;
}

}  // namespace

Policy Policy::read(const std::map<std::string, std::string>& settings) {
  Policy policy;
  for (const auto& [kind, add] : entryReaders()) {
    for (const auto& [name, json] : findSettings(fmt::format("{}{}/", kPolicySettings, kind), settings)) {
      try {
        add(policy, name, JsonDocument(json).root());
      } catch (const Error& error) {
        fail(ErrorKind::InvalidInput, "In {}/{}: {}", kind, name, error.what());
      }
    }
  }
  return policy;
}

std::vector<std::string_view> policyKinds() {
  std::vector<std::string_view> kinds;
  for (const auto& [kind, add] : entryReaders()) {
    kinds.push_back(kind);
  }
  return kinds;
}

std::string shownPolicyEntry(std::string_view json) {
  return maskJson(json, [](std::span<const std::string_view> keys, std::string_view /*value*/) {
    return keys.back() == "hash" || keys.back() == "token" ? std::optional<std::string>(kMaskedEntrySecret)
                                                           : std::nullopt;
  });
}

}  // namespace henge
