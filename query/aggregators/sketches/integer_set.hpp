// An exact set of 64-bit numbers: a plain list while they are few or far apart, and a Roaring bitmap once
// many lie close together. Roaring spends some 60 bytes on each stretch of 65,536 that it touches.
#pragma once

#include <memory>

#include "query/aggregators/sketches/lazy_set.hpp"

namespace henge {

class IntegerSet {
 public:
  IntegerSet();
  IntegerSet(IntegerSet&& other) noexcept;
  IntegerSet& operator=(IntegerSet&& other) noexcept;
  ~IntegerSet();

  // These two keep `heapBytes`, a total over any number of sets, up to date.
  void add(std::uint64_t value, std::size_t& heapBytes);
  void addAll(const IntegerSet& other, std::size_t& heapBytes);

  [[nodiscard]] bool isEmpty() const { return !bitmap_ && list_.items().empty(); }
  [[nodiscard]] std::size_t size() const;
  /// Ascending.
  [[nodiscard]] std::vector<std::uint64_t> values() const;

 private:
  class Bitmap;

  [[nodiscard]] std::size_t ownBytes() const;
  void startBitmap(std::uint32_t highHalf);
  void settleList();

  /// Holds what the bitmap does not cover.
  LazySet<std::uint64_t> list_;
  std::unique_ptr<Bitmap> bitmap_;
};

}  // namespace henge
