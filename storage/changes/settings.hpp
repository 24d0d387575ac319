// The changes of lookups and settings.
#pragma once

#include <variant>

#include "storage/changes/decision.hpp"

namespace henge {

/// Adds or replaces all of them, or none.
struct PutLookups {
  std::vector<LookupEntry> lookups;
};
HENGE_FIELDS(PutLookups, lookups)

struct DropLookups {
  LookupFilter filter;
};
HENGE_FIELDS(DropLookups, filter)

/// Sets each key, or removes it if its value is null.
struct PutSettings {
  std::map<std::string, std::optional<std::string>> settings;
};
HENGE_FIELDS(PutSettings, settings)

/// Changes the keys of the coordinator's configuration that the JSON has, and adds to its history.
struct PutCoordinatorConfig {
  std::string json;
  std::string author{};
  std::string comment{};
};
HENGE_FIELDS(PutCoordinatorConfig, json, author, comment)

struct PolicySender {
  std::string name;
  std::string peer{};
  std::string forwardedFor{};
};
HENGE_FIELDS(PolicySender, name, peer, forwardedFor)

/// Sets one entry, or removes it if the JSON is null. Refused if the sender could then change no other.
struct PutPolicy {
  std::string kind;
  std::string name;
  std::optional<std::string> json;
  PolicySender sender;
  bool mustBeNew = false;
  /// If set, the entry must still be this.
  std::optional<std::string> replaces{};
};
HENGE_FIELDS(PutPolicy, kind, name, json, sender, mustBeNew, replaces)

using SettingChange = std::variant<PutLookups, DropLookups, PutSettings, PutCoordinatorConfig, PutPolicy>;

void decideChange(Decision& decision, const PutLookups& change);
void decideChange(Decision& decision, const DropLookups& change);
void decideChange(Decision& decision, const PutSettings& change);
void decideChange(Decision& decision, const PutCoordinatorConfig& change);
void decideChange(Decision& decision, const PutPolicy& change);

}  // namespace henge
