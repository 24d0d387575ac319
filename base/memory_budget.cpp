#include "base/memory_budget.hpp"

#include <algorithm>
#include <vector>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace henge {

std::size_t MemoryBudget::usedBytes() const {
  const std::scoped_lock lock(mutex_);
  return reservedBytes_ + cachedBytes_;
}

std::size_t MemoryBudget::availableBytes() const {
  const std::scoped_lock lock(mutex_);
  return limitBytes_ - reservedBytes_;
}

void MemoryBudget::shrinkCaches(std::size_t bytes, std::unique_lock<std::mutex> lock) {
  std::vector<std::shared_ptr<void>> evicted;
  while (cachedBytes_ > bytes) {
    evicted.push_back(slotsByUse_.front()->vacate());
  }
  lock.unlock();  // a value's destructor may come back to the budget
}

Reservation::Reservation(MemoryBudget& budget, std::string_view purpose, std::size_t bytes)
    : budget_(&budget), purpose_(purpose) {
  resize(bytes);
}

void Reservation::resize(std::size_t bytes) {
  if (bytes <= bytes_) {
    release(bytes_ - bytes);
    return;
  }
  std::unique_lock lock(budget_->mutex_);
  const auto available = budget_->limitBytes_ - budget_->reservedBytes_;
  if (bytes - bytes_ > available) {
    fail(ErrorKind::ResourceLimit,
         "{} needs at least {} MiB, but {} of the {} MiB that --memory allows are left", purpose_,
         ((bytes - 1) / kMiB) + 1, (available + bytes_) / kMiB, budget_->limitBytes_ / kMiB);
  }
  budget_->reservedBytes_ += bytes - std::exchange(bytes_, bytes);
  const auto leftForCaches = budget_->limitBytes_ - budget_->reservedBytes_;
  budget_->shrinkCaches(leftForCaches, std::move(lock));
}

void Reservation::release(std::size_t bytes) {
  if (bytes > 0) {
    const std::scoped_lock lock(budget_->mutex_);
    budget_->reservedBytes_ -= bytes;
    bytes_ -= bytes;
  }
}

CacheSlot::~CacheSlot() {
  std::shared_ptr<void> old;
  const std::scoped_lock lock(budget_->mutex_);
  old = vacate();
}

void CacheSlot::put(std::shared_ptr<void> value, std::size_t bytes) {
  std::unique_lock lock(budget_->mutex_);
  const auto old = vacate();
  // Half is left alone, for the many small allocations that nobody reserves.
  const auto room = std::min(budget_->limitBytes_ / 2, budget_->limitBytes_ - budget_->reservedBytes_);
  if (value && bytes <= room) {
    place_ = budget_->slotsByUse_.insert(budget_->slotsByUse_.end(), this);
    value_ = std::move(value);
    bytes_ = bytes;
    budget_->cachedBytes_ += bytes;
  }
  budget_->shrinkCaches(room, std::move(lock));
}

std::shared_ptr<void> CacheSlot::touch() {
  const std::scoped_lock lock(budget_->mutex_);
  if (value_) {
    budget_->slotsByUse_.splice(budget_->slotsByUse_.end(), budget_->slotsByUse_, place_);
  }
  return value_;
}

std::shared_ptr<void> CacheSlot::vacate() {
  if (value_) {
    budget_->slotsByUse_.erase(place_);
    budget_->cachedBytes_ -= bytes_;
  }
  return std::move(value_);
}

}  // namespace henge
