#include "query/aggregators/sketches/integer_set.hpp"

#include "base/error.hpp"
#include "segment/kernels.hpp"
#include "segment/vector_loop.hpp"

namespace henge {
namespace {

/// A bitset is so much faster that it may be this many times as large as the hash table would be.
constexpr std::size_t kBitsetAllowance = 3;
constexpr std::size_t kMaxSlots = std::size_t{1} << 32U;

std::size_t slotsFor(std::size_t count) {
  return std::bit_ceil(std::max<std::size_t>(8, ((count * 4) + 2) / 3));
}

}  // namespace

template <class Visit>
void IntegerSet::forEach(Visit visit) const {
  if (hasZero_) {
    visit(0);
  }
  if (isBitset_) {
    for (std::size_t word = 0; word < words_.size(); ++word) {
      for (auto bits = words_[word]; bits != 0; bits &= bits - 1) {
        visit(((firstWord_ + word) * 64) + std::countr_zero(bits));
      }
    }
    return;
  }
  // A mask of the slots in use spares a branch on each, which could not be predicted.
  for (std::size_t first = 0; first < words_.size(); first += 64) {
    std::uint64_t used = 0;
    for (std::size_t bit = 0; bit < std::min<std::size_t>(64, words_.size()); ++bit) {
      used |= static_cast<std::uint64_t>(words_[first + bit] != 0) << bit;
    }
    for (; used != 0; used &= used - 1) {
      visit(words_[first + std::countr_zero(used)]);
    }
  }
}

/// In a bitset, to the word.
IntegerSet::Extent IntegerSet::extent() const {
  Extent all;
  if (isBitset_) {
    const auto first = std::ranges::find_if(words_, std::identity()) - words_.begin();
    const auto end = std::find_if(words_.rbegin(), words_.rend(), std::identity()).base() - words_.begin();
    return {(firstWord_ + first) * 64, ((firstWord_ + end) * 64) - 1};
  }
  forEach([&](std::uint64_t value) { all = {std::min(all.least, value), std::max(all.most, value)}; });
  return all;
}

void IntegerSet::makeRoomAndAdd(std::uint64_t value, std::size_t& heapBytes) {
  if (isBitset_ || (usedSlots_ + std::size_t{1}) * 4 > words_.size() * 3) {
    makeRoom({value, value}, 1, heapBytes);
  }
  insert(value);
}

void IntegerSet::addAll(const IntegerSet& other, std::size_t& heapBytes) {
  if (other.isEmpty()) {
    return;
  }
  const auto added = other.extent();
  const bool fits = isBitset_ ? added.least / 64 >= firstWord_ && added.most / 64 < firstWord_ + words_.size()
                              : slotsFor(usedSlots_ + other.size()) <= words_.size();
  if (!fits) {
    makeRoom(added, other.size(), heapBytes);
  }
  insertAll(other);
}

void IntegerSet::makeRoom(Extent added, std::size_t count, std::size_t& heapBytes) {
  const auto own = extent();
  const auto first = std::min(own.least, added.least) / 64;
  const auto end = (std::max(own.most, added.most) / 64) + 1;
  const auto slots = slotsFor(size() + count);
  IntegerSet larger;
  larger.isBitset_ = end - first <= slots * kBitsetAllowance;
  if (larger.isBitset_) {
    // With a margin, values that ascend or descend move the bits only now and then.
    const auto margin = (end - first) / 8;
    larger.firstWord_ = first - std::min(first, margin);
    larger.words_.assign(end + margin - larger.firstWord_, 0);
  } else if (slots <= kMaxSlots) {
    larger.words_.assign(slots, 0);
  } else {
    fail(ErrorKind::ResourceLimit, "A group has more than {} distinct values", kMaxSlots / 4 * 3);
  }
  larger.insertAll(*this);
  heapBytes += sizeof(std::uint64_t) * (larger.words_.size() - words_.size());
  *this = std::move(larger);
}

void IntegerSet::insert(std::uint64_t value) {
  if (isBitset_) {
    words_[(value / 64) - firstWord_] |= std::uint64_t{1} << (value % 64);
  } else if (value == 0) {
    hasZero_ = true;
  } else {
    auto slot = slotOf(value);
    while (words_[slot] != 0 && words_[slot] != value) {
      slot = (slot + 1) & (words_.size() - 1);
    }
    usedSlots_ += words_[slot] == 0 ? 1 : 0;
    words_[slot] = value;
  }
}

void IntegerSet::insertAll(const IntegerSet& other) {
  if (!isBitset_ || !other.isBitset_) {
    other.forEach([this](std::uint64_t value) { insert(value); });
    return;
  }
  const auto first = std::max(firstWord_, other.firstWord_);
  const auto end = std::min(firstWord_ + words_.size(), other.firstWord_ + other.words_.size());
  kernels::vectorLoop(end - first,
                      [own = &words_[first - firstWord_], more = &other.words_[first - other.firstWord_]](
                          std::size_t word) { own[word] |= more[word]; });
}

std::size_t IntegerSet::size() const {
  return isBitset_ ? kernels::countBits(words_) : usedSlots_ + (hasZero_ ? 1 : 0);
}

std::vector<std::uint64_t> IntegerSet::values() const {
  std::vector<std::uint64_t> all;
  all.reserve(size());
  forEach([&](std::uint64_t value) { all.push_back(value); });
  if (!isBitset_) {
    kernels::sort(all);
  }
  return all;
}

}  // namespace henge
