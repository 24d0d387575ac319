// A catalog that tests change step by step, with a clock that they move.
#pragma once

#include "tests/storage/samples.hpp"

namespace henge::test {

using Names = std::set<std::string>;

struct Ledger {
  Record commit(const Change& change) {
    auto record = decide(catalog, change, now);
    catalog.apply(record);
    return record;
  }

  /// Submits the task, and begins its first attempt.
  Version begin(const SubmitTask& submit) {
    commit(submit);
    return commit(BeginAttempt{submit.task.id}).lastVersion;
  }

  static std::string folderOf(Version version) { return fmt::format("segments/{}", toMillis(version.value)); }

  /// Publishes segments by their ids, each with the key FOLDER/ID, and returns that folder.
  std::string load(const std::map<std::string, Interval>& segments, Intervals replaced = {},
                   const std::string& datasource = "wiki") {
    auto submit = submitOf(std::to_string(catalog.position.value));
    submit.task.datasource = datasource;
    const auto attempt = begin(submit);
    LoadOutcome outcome{.replaced = std::move(replaced)};
    for (const auto& [id, interval] : segments) {
      outcome.segments.push_back(segmentOf(id, interval, datasource));
      outcome.segments.back().file.key = folderOf(attempt) + "/" + id;
    }
    commit(EndTask{submit.task.id, attempt, outcome});
    return folderOf(attempt);
  }

  static Names idsIn(const std::map<SegmentId, SegmentEntry>& segments) {
    Names ids;
    for (const auto& [id, segment] : segments) {
      ids.insert(id.value);
    }
    return ids;
  }

  [[nodiscard]] Names used() const { return idsIn(catalog.segments); }
  [[nodiscard]] Names unused() const { return idsIn(catalog.unused); }

  Catalog catalog;
  Timestamp now = kNow;
};

inline SubmitTask killOf(const std::string& id) {
  return {{{id}, "kill", "wiki", TaskEffect::Kill}, "{}"};
}

}  // namespace henge::test
