// Where one query's operators put what does not fit in their share of memory.
#pragma once

#include <atomic>
#include <mutex>

#include "base/file_system.hpp"
#include "base/memory_budget.hpp"
#include "segment/table.hpp"

namespace henge {

/// Cheap to copy, and thread-safe.
class SpillSpace {
 public:
  /// What a query may write on one node, as a multiple of the memory limit.
  static constexpr std::size_t kDiskPerMemory = 64;

  /// `share` lowers what one operator may hold.
  SpillSpace(MemoryBudget& memory, FileSystem& files, Path folder, std::optional<std::size_t> share = {});

  /// Whether an operator that holds this much should spill. The share shrinks while memory is short.
  [[nodiscard]] bool isTooMuch(std::size_t bytes) const;

  /// Throws ResourceLimit past the query's disk space.
  [[nodiscard]] Blob write(std::string_view bytes) const;

 private:
  MemoryBudget* memory_;
  FileSystem* files_;
  Path folder_;
  std::size_t share_;
  std::shared_ptr<std::atomic<std::size_t>> writtenBytes_ = std::make_shared<std::atomic<std::size_t>>(0);
};

/// Its file goes when the last of the tables in it does.
struct SpilledTable {
  std::shared_ptr<const Blob> file;
  std::size_t offset = 0;
  std::size_t size = 0;

  /// Only after its writer's flush().
  [[nodiscard]] Table read() const;
};

/// Gathers many tables in each file. Thread-safe.
class SpillWriter {
 public:
  explicit SpillWriter(const SpillSpace& space) : space_(space) {}

  SpilledTable add(const Table& table);
  void flush();

 private:
  static constexpr std::size_t kFileBytes = 4 * kMiB;

  void writeFile();

  const SpillSpace& space_;
  std::mutex mutex_;
  std::string unwritten_;
  std::shared_ptr<Blob> file_ = std::make_shared<Blob>();
};

}  // namespace henge
