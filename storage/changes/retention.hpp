// The changes that put segments out of use, bring them back, and get rid of them and of other files.
#pragma once

#include <variant>

#include "storage/changes/decision.hpp"
#include "storage/segment_filter.hpp"

namespace henge {

struct MarkUnused {
  SegmentFilter filter;
};
HENGE_FIELDS(MarkUnused, filter)

/// Leaves out those that are not unused. To be staged first, or queries fail until they are loaded.
struct MarkUsed {
  std::set<SegmentId> segments;
};
HENGE_FIELDS(MarkUsed, segments)

/// Sets a datasource's rules, and adds them to its history.
struct PutRules {
  std::string datasource;
  /// As writeRules() gives them.
  std::string rules;
  std::string author{};
  std::string comment{};
};
HENGE_FIELDS(PutRules, datasource, rules, author, comment)

/// Marks unused what the rules drop. Naming no segments, it cannot act on rules that have since changed.
struct ApplyRules {};
HENGE_FIELDS(ApplyRules)

struct KillOrder {
  SegmentFilter filter;
  /// Spares those that were marked unused later.
  std::optional<Timestamp> unusedBy{};
  /// For the whole task.
  std::uint64_t limit = UINT64_MAX;
  std::uint64_t batchSize = 100;
};
HENGE_FIELDS(KillOrder, filter, unusedBy, limit, batchSize)

/// Retires a task's next batch of unused segments, earliest first, and counts them in the task's entry.
struct KillBatch {
  TaskId task;
  Version attempt;
  KillOrder order;
};
HENGE_FIELDS(KillBatch, task, attempt, order)

/// Comes before the first file is written to a new folder, which is collected unless a task that is submitted
/// within kUploadPatience has it as its `uploads`.
struct BeginUpload {
  std::string folder;
};
HENGE_FIELDS(BeginUpload, folder)

inline constexpr Millis kUploadPatience = 24h;

/// These paths have been deleted.
struct ForgetGarbage {
  std::vector<std::string> paths;
};
HENGE_FIELDS(ForgetGarbage, paths)

using RetentionChange =
    std::variant<MarkUnused, MarkUsed, PutRules, ApplyRules, KillBatch, BeginUpload, ForgetGarbage>;

void decideChange(Decision& decision, const MarkUnused& change);
void decideChange(Decision& decision, const MarkUsed& change);
void decideChange(Decision& decision, const PutRules& change);
void decideChange(Decision& decision, const ApplyRules& change);
void decideChange(Decision& decision, const KillBatch& change);
void decideChange(Decision& decision, const BeginUpload& change);
void decideChange(Decision& decision, const ForgetGarbage& change);

}  // namespace henge
