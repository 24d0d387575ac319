#include "storage/changes/settings.hpp"

#include "storage/audit.hpp"
#include "storage/placement/coordinator_config.hpp"

namespace henge {

void decideChange(Decision& decision, const PutLookups& change) {
  checkLookupUpdates(decision.catalog.lookups, change.lookups);
  decision.record.lookups = change.lookups;
}

void decideChange(Decision& decision, const DropLookups& change) {
  const auto dropped = change.filter.select(decision.catalog.lookups);
  change.filter.requireFound(dropped);
  for (const auto& [key, lookup] : dropped) {
    decision.record.droppedLookups.push_back(key);
  }
}

void decideChange(Decision& decision, const PutSettings& change) {
  decision.record.settings = change.settings;
}

void decideChange(Decision& decision, const PutCoordinatorConfig& change) {
  const std::string name = "coordinator.config";
  const auto config = completeCoordinatorConfig(decision.catalog.settings, change.json);
  decision.record.settings =
      auditEditsFor({name, name, config, change.author, change.comment, decision.now},
                    kCoordinatorHistorySettings, decision.record.position, decision.catalog.settings);
  decision.record.settings.emplace(kCoordinatorConfigKey, config);
}

}  // namespace henge
