// A set of numbers in one array, which is cheap while small and takes no more than twice their bytes after.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace henge {

/// Leaves the items ascending and distinct, given that the first `sorted` of them are.
template <class T>
void sortTail(std::vector<T>& items, std::size_t sorted) {
  constexpr std::size_t kTooFewToMerge = 32;
  if (sorted == items.size()) {
    return;
  }
  const auto tail = items.begin() + static_cast<std::ptrdiff_t>(items.size() < kTooFewToMerge ? 0 : sorted);
  std::sort(tail, items.end());
  std::inplace_merge(items.begin(), tail, items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

/// New items wait unsorted behind the sorted ones, and may repeat there.
template <class T>
class LazySet {
 public:
  /// True if it is time to settle().
  bool add(T item) {
    if (!std::binary_search(items_.data(), items_.data() + sorted_, item)) {
      items_.push_back(item);
    }
    return items_.size() >= std::max<std::size_t>(4, 2 * sorted_);
  }

  void settle() {
    sortTail(items_, sorted_);
    sorted_ = items_.size();
  }

  /// Ascending and distinct once settled.
  [[nodiscard]] const std::vector<T>& items() const { return items_; }
  [[nodiscard]] std::size_t heapBytes() const { return sizeof(T) * items_.capacity(); }

  /// The set must be settled.
  template <class Test>
  void eraseIf(Test test) {
    std::erase_if(items_, test);
    sorted_ = items_.size();
  }

 private:
  std::vector<T> items_;
  std::size_t sorted_ = 0;
};

}  // namespace henge
