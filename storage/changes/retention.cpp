#include "storage/changes/retention.hpp"

#include "storage/audit.hpp"
#include "storage/changes/rejects.hpp"
#include "storage/retention/rule_book.hpp"

namespace henge {

void decideChange(Decision& decision, const MarkUnused& change) {
  decision.record.segments = change.filter.select(decision.catalog.segments);
  for (auto& segment : decision.record.segments) {
    segment.unusedSince = decision.now;
  }
}

void decideChange(Decision& decision, const MarkUsed& change) {
  decision.record.segments = SegmentFilter{.ids = change.segments}.select(decision.catalog.unused);
  for (auto& segment : decision.record.segments) {
    segment.unusedSince.reset();
  }
}

void decideChange(Decision& decision, const PutRules& change) {
  decision.record.settings =
      auditEditsFor({change.datasource, "rules", change.rules, change.author, change.comment, decision.now},
                    kRuleHistorySettings, decision.record.position, decision.catalog.settings);
  decision.record.settings.emplace(fmt::format("{}{}", kRuleSettings, change.datasource), change.rules);
}

void decideChange(Decision& decision, const ApplyRules& /*change*/) {
  decideChange(decision, MarkUnused{{.ids = droppedByRules(decision.catalog, decision.now)}});
}

void decideChange(Decision& decision, const KillBatch& change) {
  const auto running = decision.catalog.tasks.find(change.task);
  if (running == decision.catalog.tasks.end() || running->second.attempt != change.attempt) {
    fail(ErrorKind::Conflict, "This attempt at task [{}] has ended", change.task.value);
  }
  const auto& order = change.order;
  std::vector<const SegmentEntry*> batch;
  for (const auto& [id, segment] : decision.catalog.unused) {
    if (order.filter.matches(segment) && (!order.unusedBy || segment.unusedSince <= order.unusedBy)) {
      batch.push_back(&segment);
    }
  }
  std::ranges::stable_sort(batch, {}, &SegmentEntry::interval);
  auto& kills = decision.record.tasks.emplace_back(running->second).kills;
  batch.resize(std::min({batch.size(), order.batchSize, order.limit - kills.segments}));
  for (const auto* segment : batch) {
    decision.hide(*segment, {segment->interval});
  }
  kills.segments += batch.size();
  kills.batches += batch.empty() ? 0 : 1;
  dropRejectsOfEmptied(decision, running->second.datasource);
}

void decideChange(Decision& decision, const BeginUpload& change) {
  decision.record.garbage.push_back({change.folder, decision.now + kUploadPatience});
}

void decideChange(Decision& decision, const ForgetGarbage& change) {
  decision.record.droppedGarbage = change.paths;
}

}  // namespace henge
