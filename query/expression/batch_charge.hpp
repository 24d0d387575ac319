// Charges what one batch of rows builds while it grows, since long values can make that gigabytes. A usual
// batch stays too small to be charged. Not thread-safe.
#pragma once

#include "base/bytes.hpp"
#include "base/memory_budget.hpp"

namespace henge::expression {

class BatchCharge {
 public:
  /// Throws ResourceLimit, and also if the WorkScope's work has been stopped. Outside one it does nothing.
  void add(std::size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > nextChargeAt_) {
      charge();
    }
  }

  /// Null if nothing was charged.
  [[nodiscard]] const std::shared_ptr<Reservation>& memory() const { return memory_; }

 private:
  static constexpr std::size_t kUnchargedBytes = 8 * kMiB;

  void charge();

  std::size_t bytes_ = 0;
  std::size_t nextChargeAt_ = kUnchargedBytes;
  std::shared_ptr<Reservation> memory_;
};

/// The same object, which keeps `memory` charged for as long as it lives. Either may be null.
template <class T>
std::shared_ptr<T> keepingCharged(std::shared_ptr<T> object, std::shared_ptr<Reservation> memory) {
  if (!object || !memory) {
    return object;
  }
  T* const address = object.get();
  return {std::make_shared<std::pair<std::shared_ptr<Reservation>, std::shared_ptr<T>>>(std::move(memory),
                                                                                        std::move(object)),
          address};
}

/// Of the WorkScope's memory. Null outside one, and for too few bytes to matter. Throws ResourceLimit.
std::shared_ptr<Reservation> reserveUnlessSmall(std::size_t bytes);

/// For whatever is made in binding to a table, since a query may hold it for each term and each segment.
template <class T>
std::shared_ptr<T> charged(std::shared_ptr<T> object, std::size_t bytes) {
  return keepingCharged(std::move(object), reserveUnlessSmall(bytes));
}

}  // namespace henge::expression
