// A node's audit records, in files that a thread of its own writes in batches. Thread-safe.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "apps/http/monitoring/options.hpp"
#include "base/file_system.hpp"
#include "base/log_records.hpp"
#include "messages/gateway.hpp"

namespace henge::http {

/// Each has files of its own, so that many records of one push out none of another.
enum class Shelf : std::uint8_t {
  Queries,
  Administration,  ///< What the cluster's admins do on the admin routes.
  Changes,
  Refusals
};

class AuditLog {
 public:
  struct Entry {
    Shelf shelf;
    /// About what it holds until it is written.
    std::size_t bytes;
    /// Called on another thread.
    std::function<std::string()> json;
  };
  using Tap = std::function<void(std::vector<std::string> records)>;

  explicit AuditLog(const AuditOptions& options);
  AuditLog(const AuditLog&) = delete;
  AuditLog& operator=(const AuditLog&) = delete;
  /// Writes what is left.
  ~AuditLog();

  [[nodiscard]] bool keepsQueries() const { return keepsQueries_; }

  /// Never waits for the disk. If that falls far behind, the record is lost.
  void add(Entry entry);
  /// Gives each later batch to `tap` too, on another thread. Null for none.
  void setTap(Tap tap);

  /// Has all that was added before. Blocks.
  std::vector<AuditLine> list(const ListAudit& filter);

  [[nodiscard]] std::uint64_t written() const { return written_; }
  [[nodiscard]] std::uint64_t lost() const { return lost_; }

 private:
  static constexpr std::size_t kShelves = 4;

  void run(const std::stop_token& stop);
  /// Needs `filesMutex_`.
  void writePending();
  void write(Shelf shelf, const std::vector<std::string>& records);

  const bool keepsQueries_;
  std::atomic<std::uint64_t> written_ = 0;
  std::atomic<std::uint64_t> lost_ = 0;

  std::mutex filesMutex_;
  std::array<log::RecordFiles, kShelves> files_;
  std::array<bool, kShelves> isFailing_{};

  std::mutex pendingMutex_;
  std::condition_variable_any arrived_;
  std::vector<Entry> pending_;
  std::array<std::size_t, kShelves> pendingBytes_{};
  std::uint64_t overflowed_ = 0;
  bool isUrgent_ = false;
  Tap tap_;

  std::jthread writer_;
};

/// Sorts by time, and keeps the latest.
void keepLatest(std::vector<AuditLine>& lines, std::size_t limit);

}  // namespace henge::http
