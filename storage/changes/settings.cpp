#include "storage/changes/settings.hpp"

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

}  // namespace henge
