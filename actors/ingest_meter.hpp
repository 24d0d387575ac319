// Counts the rows that this process has ingested. It outlives peons and tasks, so its counts only grow.
// Thread-safe.
#pragma once

#include <map>
#include <mutex>

#include "storage/task_entry.hpp"

namespace henge {

class IngestMeter {
 public:
  /// By datasource, and by "stream" or "batch". Without samples.
  using Counts = std::map<std::pair<std::string, std::string_view>, RowReport>;

  static IngestMeter& ofProcess() {
    static IngestMeter meter;
    return meter;
  }

  void addStreamed(const std::string& datasource, const RowReport& rows) {
    add({datasource, "stream"}, rows);
  }

  /// For one that has succeeded. A compaction brings no rows in.
  void addLoaded(const TaskEntry& task) {
    if (task.effect != TaskEffect::Swap) {
      add({task.datasource, "batch"}, task.rows);
    }
  }

  [[nodiscard]] Counts counts() const {
    const std::scoped_lock lock(mutex_);
    return counts_;
  }

 private:
  void add(const Counts::key_type& key, const RowReport& rows) {
    const std::scoped_lock lock(mutex_);
    counts_[key].add(
        {rows.processed, rows.processedWithError, rows.unparseable, rows.thrownAway, rows.bytes});
  }

  mutable std::mutex mutex_;
  Counts counts_;
};

}  // namespace henge
