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

using SettingChange = std::variant<PutLookups, DropLookups, PutSettings, PutCoordinatorConfig>;

void decideChange(Decision& decision, const PutLookups& change);
void decideChange(Decision& decision, const DropLookups& change);
void decideChange(Decision& decision, const PutSettings& change);
void decideChange(Decision& decision, const PutCoordinatorConfig& change);

}  // namespace henge
