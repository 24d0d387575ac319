#include "query/aggregators/sketches/integer_set.hpp"

#include <utility>

#include <roaring/roaring.h>

namespace henge {
namespace {

constexpr std::size_t kLeastForBitmap = 64;
constexpr std::size_t kLeastPerContainer = 8;

std::uint32_t highHalfOf(std::uint64_t value) {
  return static_cast<std::uint32_t>(value >> 32U);
}

}  // namespace

/// The values that share one high half.
class IntegerSet::Bitmap {
 public:
  explicit Bitmap(std::uint32_t highHalf) : highHalf_(highHalf) { ra_init(&bits_.high_low_container); }
  Bitmap(const Bitmap&) = delete;
  Bitmap& operator=(const Bitmap&) = delete;
  ~Bitmap() { ra_clear(&bits_.high_low_container); }

  [[nodiscard]] std::uint32_t highHalf() const { return highHalf_; }
  [[nodiscard]] bool covers(std::uint64_t value) const { return highHalfOf(value) == highHalf_; }
  [[nodiscard]] std::size_t size() const { return roaring_bitmap_get_cardinality(&bits_); }

  /// Sets the bit directly if its container is a bitset at the place that a set without gaps would give it.
  /// That spares dense ids the library's call and its search.
  bool addInPlace(std::uint64_t value) {
    const auto& all = bits_.high_low_container;
    const auto key = static_cast<std::uint16_t>(value >> 16U);
    const int place = all.size == 0 ? -1 : key - all.keys[0];
    if (place < 0 || place >= all.size || all.keys[place] != key ||
        all.typecodes[place] != BITSET_CONTAINER_TYPE_CODE) {
      return false;
    }
    bitset_container_set(static_cast<bitset_container_t*>(all.containers[place]),
                         static_cast<std::uint16_t>(value));
    return true;
  }

  void add(std::uint64_t value) {
    mostInArrays_ += roaring_bitmap_add_checked(&bits_, static_cast<std::uint32_t>(value)) ? 1 : 0;
  }

  void addAll(const Bitmap& other) {
    roaring_bitmap_or_inplace(&bits_, &other.bits_);
    mostInArrays_ = size();
  }

  [[nodiscard]] std::vector<std::uint64_t> values() const {
    std::vector<std::uint32_t> lows(size());
    roaring_bitmap_to_uint32_array(&bits_, lows.data());
    std::vector<std::uint64_t> values(lows.size());
    std::ranges::transform(lows, values.begin(),
                           [&](std::uint32_t low) { return (std::uint64_t{highHalf_} << 32U) | low; });
    return values;
  }

  /// An upper bound, since the library would walk the containers. An array takes 2 bytes a value and may be
  /// half empty; none is larger than a bitset.
  [[nodiscard]] std::size_t heapBytes() const {
    constexpr std::size_t kBytesPerContainer = 64;
    constexpr std::size_t kBitsetBytes = 8192;
    const auto containers = static_cast<std::size_t>(bits_.high_low_container.size);
    return sizeof(Bitmap) + (kBytesPerContainer * containers) +
           std::min(4 * mostInArrays_, kBitsetBytes * containers);
  }

 private:
  roaring_bitmap_t bits_{};
  std::uint32_t highHalf_;
  std::size_t mostInArrays_ = 0;
};

IntegerSet::IntegerSet() = default;
IntegerSet::IntegerSet(IntegerSet&& other) noexcept = default;
IntegerSet& IntegerSet::operator=(IntegerSet&& other) noexcept = default;
IntegerSet::~IntegerSet() = default;

void IntegerSet::add(std::uint64_t value, std::size_t& heapBytes) {
  const bool isCovered = bitmap_ && bitmap_->covers(value);
  if (isCovered && bitmap_->addInPlace(value)) {
    return;
  }
  heapBytes -= ownBytes();
  if (isCovered) {
    bitmap_->add(value);
  } else if (list_.add(value)) {
    settleList();
  }
  heapBytes += ownBytes();
}

void IntegerSet::addAll(const IntegerSet& other, std::size_t& heapBytes) {
  if (other.bitmap_ && (!bitmap_ || bitmap_->highHalf() == other.bitmap_->highHalf())) {
    heapBytes -= ownBytes();
    if (!bitmap_) {
      startBitmap(other.bitmap_->highHalf());
    }
    bitmap_->addAll(*other.bitmap_);
    heapBytes += ownBytes();
  } else if (other.bitmap_) {
    for (const auto value : other.bitmap_->values()) {
      add(value, heapBytes);
    }
  }
  for (const auto value : other.list_.items()) {
    add(value, heapBytes);
  }
}

std::size_t IntegerSet::size() const {
  return list_.settledItems().size() + (bitmap_ ? bitmap_->size() : 0);
}

std::vector<std::uint64_t> IntegerSet::values() const {
  auto values = list_.settledItems();
  if (bitmap_) {
    const auto covered = bitmap_->values();
    values.insert(std::ranges::lower_bound(values, bitmap_->highHalf(), {}, highHalfOf), covered.begin(),
                  covered.end());
  }
  return values;
}

std::size_t IntegerSet::ownBytes() const {
  return list_.heapBytes() + (bitmap_ ? bitmap_->heapBytes() : 0);
}

void IntegerSet::startBitmap(std::uint32_t highHalf) {
  bitmap_ = std::make_unique<Bitmap>(highHalf);
  for (const auto value : std::exchange(list_, {}).settledItems()) {
    if (bitmap_->covers(value)) {
      bitmap_->add(value);
    } else {
      list_.add(value);
    }
  }
  list_.settle();
}

void IntegerSet::settleList() {
  list_.settle();
  const auto& items = list_.items();
  if (bitmap_ || items.size() < kLeastForBitmap) {
    return;
  }
  const auto highHalf = highHalfOf(items[items.size() / 2]);
  const auto near = std::ranges::equal_range(items, highHalf, {}, highHalfOf);
  const auto containers = ((near.back() - near.front()) >> 16U) + 1;
  if (near.size() >= std::max(kLeastForBitmap, kLeastPerContainer * containers)) {
    startBitmap(highHalf);
  }
}

}  // namespace henge
