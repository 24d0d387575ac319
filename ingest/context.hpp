// What ingestion uses of its node.
#pragma once

#include "base/file_system.hpp"
#include "base/work_context.hpp"
#include "storage/deep_storage.hpp"
#include "storage/task_entry.hpp"

namespace henge {

/// What a task has done since it last said.
struct TaskStep {
  /// Empty if it is the same as before.
  std::string phase{};
  /// To read, and read, counted as the files are stored.
  std::uint64_t bytesFound = 0;
  std::uint64_t bytesRead = 0;
  RowReport rows{};
  std::uint64_t segments = 0;
  /// A line for the task's log.
  std::string note{};
};

/// Cheap to copy, and safe to share between threads.
struct IngestContext {
  /// Daily segments for twenty years, but not hourly ones for one.
  static constexpr std::uint64_t kDefaultMaxTimeChunks = 8000;

  WorkContext work;
  FileSystem& files;
  Path spillFolder;
  DeepStorage& deepStorage;
  /// For one task whose own context sets none.
  std::uint64_t maxTimeChunks = kDefaultMaxTimeChunks;
  /// Called on any thread.
  std::function<void(const TaskStep&)> report = [](const TaskStep&) {};
  /// The running task's TaskEntry::uploads.
  std::string uploads{};

  /// How much one task may hold before it persists, whatever its spec allows.
  [[nodiscard]] std::size_t memoryShare() const { return work.memory.limitBytes() / 16; }
};

}  // namespace henge
