// The process's one memory limit. Work reserves its large allocations before making them, and caches take
// what is left and give it back on demand. Thread-safe; the budget must outlive what is charged to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string_view>

namespace henge {

class CacheSlot;

class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t limitBytes) : limitBytes_(limitBytes) {}

  [[nodiscard]] std::size_t limitBytes() const { return limitBytes_; }
  [[nodiscard]] std::size_t usedBytes() const;
  /// What a reservation could get, with the caches emptied.
  [[nodiscard]] std::size_t availableBytes() const;

 private:
  friend class Reservation;
  friend class CacheSlot;

  /// Empties the slots used longest ago until the caches hold no more than `bytes`.
  void shrinkCaches(std::size_t bytes, std::unique_lock<std::mutex> lock);

  const std::size_t limitBytes_;
  mutable std::mutex mutex_;
  std::size_t reservedBytes_ = 0;
  std::size_t cachedBytes_ = 0;
  std::list<CacheSlot*> slotsByUse_;
};

/// Bytes charged to the budget until this is destroyed. Not thread-safe.
class Reservation {
 public:
  /// `purpose` is a literal that starts the error message, such as "Grouping".
  Reservation(MemoryBudget& budget, std::string_view purpose, std::size_t bytes = 0);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { release(bytes_); }

  /// Throws ResourceLimit, and keeps its size, if the bytes are not there.
  void resize(std::size_t bytes);
  void grow(std::size_t bytes) { resize(bytes > SIZE_MAX - bytes_ ? SIZE_MAX : bytes_ + bytes); }

 private:
  void release(std::size_t bytes);

  MemoryBudget* budget_;
  std::string_view purpose_;
  std::size_t bytes_ = 0;
};

/// Holds one value that can be computed again, until the budget wants the memory back.
class CacheSlot {
 public:
  explicit CacheSlot(MemoryBudget& budget) : budget_(&budget) {}
  CacheSlot(const CacheSlot&) = delete;
  CacheSlot& operator=(const CacheSlot&) = delete;
  ~CacheSlot();

  /// Null if empty. `T` is the type that was put.
  template <class T>
  std::shared_ptr<T> get() {
    return std::static_pointer_cast<T>(touch());
  }

  /// Leaves the slot empty if the value is null, or larger than all that caches may hold.
  void put(std::shared_ptr<void> value, std::size_t bytes);

 private:
  friend class MemoryBudget;

  std::shared_ptr<void> touch();
  /// Needs the budget's lock. Returns the value so that it can be freed outside the lock.
  std::shared_ptr<void> vacate();

  MemoryBudget* budget_;
  std::shared_ptr<void> value_;
  std::size_t bytes_ = 0;
  std::list<CacheSlot*>::iterator place_;
};

}  // namespace henge
