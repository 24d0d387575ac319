// The write-ahead log of one group's pushes on one disk.
//
// It is a folder of numbered files. Each append is one frame: a header, which every format version must keep
// (a tag that ends in the version, a length, the checksums of the body and of itself), then the pushes. No
// file is written to again after a restart or a failure, so a torn frame is always the last of its file. A
// frame takes the place of all that earlier ones hold from its first offset on.
//
// Once a frame is synced, a seal follows it: a frame of no pushes, which repeats its offsets. So an
// unreadable frame is torn if it has no seal, and damaged if it has one.
#pragma once

#include <atomic>
#include <mutex>

#include "base/clock.hpp"
#include "base/file_system.hpp"
#include "ingest/stream/message_batch.hpp"

namespace henge {

/// Offsets that a log holds without a gap, up to its end.
struct LogRange {
  Offset from{};
  Offset to{};

  friend bool operator==(const LogRange&, const LogRange&) = default;
};
HENGE_FIELDS(LogRange, from, to)

/// Thread-safe. Calls block, throw Unavailable, and throw Conflict once the log has been opened again.
class PushLog {
 public:
  /// What all who have opened one folder share.
  struct Turns {
    std::mutex mutex;
    std::atomic<std::uint64_t> latest = 0;
  };

  PushLog(FileSystem& files, Path folder, std::shared_ptr<Turns> turns)
      : files_(files), folder_(std::move(folder)), turns_(std::move(turns)), turn_(++turns_->latest) {}

  /// One of these two comes first. What recover() finds is durable, even if its writer never synced it.
  LogRange recover();
  void clear();
  /// Where to look if the range begins too late: the last file with a damaged frame, or else the folder.
  Path lastDamaged();

  /// Durable when it returns, and surely not logged after ResourceLimit. The offsets are consecutive.
  void append(const std::vector<MessageBatch>& pushes);

  /// Some of the pushes from this offset on, and none only at the end. The offset lies in the range.
  std::vector<MessageBatch> read(Offset from);

  /// Deletes the files that hold nothing from this offset on.
  void trim(Offset published);

 private:
  struct File {
    Path path;
    /// Of what no later frame has taken the place of.
    LogRange held{};
    /// Where its last damaged frame ended.
    std::optional<Offset> lostUpTo{};
  };

  std::unique_lock<std::mutex> takeTurn();
  void note(LogRange frame);
  void noteLost(LogRange frame);
  void removeFirst(std::size_t count);

  FileSystem& files_;
  const Path folder_;
  const std::shared_ptr<Turns> turns_;
  const std::uint64_t turn_;
  std::vector<File> written_;
  std::uint64_t nextFile_ = 0;
  /// How much more the last file takes.
  std::size_t roomBytes_ = 0;
};

/// The logs of one worker. Not thread-safe.
class PushLogs {
 public:
  /// Blocks, to read or make the disk's id.
  PushLogs(FileSystem& files, Path folder, Random& random);

  [[nodiscard]] const DiskId& disk() const { return disk_; }

  /// Does not block. Whoever opened it before can no longer use it.
  std::shared_ptr<PushLog> open(const StreamKey& stream);

 private:
  FileSystem& files_;
  Path folder_;
  DiskId disk_;
  std::map<StreamKey, std::shared_ptr<PushLog::Turns>> turns_;
};

}  // namespace henge
