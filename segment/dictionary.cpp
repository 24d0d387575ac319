#include "segment/dictionary.hpp"

#include <algorithm>
#include <array>

#include <xxhash.h>

#include "base/error.hpp"
#include "base/short_text.hpp"

namespace henge {
namespace {

/// Up to this size a table stays in the processor's cache. It is kept emptier, which spares mispredicted
/// probes.
constexpr std::size_t kCachedSlots = 8192;

}  // namespace

[[gnu::flatten]] void Dictionary::Storage::append(std::string_view value) {
  const auto start = bytes.size();
  if (value.size() > UINT32_MAX - start) {
    fail(ErrorKind::ResourceLimit, "The distinct values of one column exceed the limit of 4 GiB");
  }
  if (start + value.size() > bytes.capacity()) {
    bytes.reserve(2 * (start + value.size()));
  }
  bytes.resize(start + value.size());
  copyText(value, bytes.data() + start);
  offsets.push_back(static_cast<std::uint32_t>(bytes.size()));
}

Dictionary::Dictionary(std::shared_ptr<const Storage> storage, bool sorted,
                       std::shared_ptr<const void> lineage)
    : storage_(std::move(storage)),
      lineage_(std::move(lineage)),
      bytes_(storage_->bytes.data()),
      offsets_(storage_->offsets.data()),
      size_(storage_->size()),
      sorted_(sorted) {}

DictionaryPtr Dictionary::of(Storage storage, bool sorted) {
  return std::make_shared<const Dictionary>(std::make_shared<const Storage>(std::move(storage)), sorted);
}

std::uint32_t Dictionary::lowerBound(std::string_view value) const {
  const auto* found = std::partition_point(offsets_ + 1, offsets_ + size_, [&](const std::uint32_t& offset) {
    return (*this)[static_cast<std::uint32_t>(&offset - offsets_)] < value;
  });
  return static_cast<std::uint32_t>(found - offsets_);
}

std::uint32_t DictionaryBuilder::hashOf(std::string_view value) {
  if (value.size() > 32) {
    return static_cast<std::uint32_t>(XXH3_64bits(value.data(), value.size()));
  }
  constexpr std::uint64_t kOdd = 0x9E37'79B9'7F4A'7C15;
  std::uint64_t hash = value.size() * kOdd;
  coverWithWords(value.size(), [&]<class Word>(Word, std::size_t at) {
    hash = (hash ^ loadUnaligned<Word>(value.data() + at)) * kOdd;
    hash ^= sizeof(Word) == sizeof hash ? hash >> 32U : 0;
  });
  return static_cast<std::uint32_t>(((hash ^ (hash >> 32U)) * kOdd) >> 32U);
}

std::uint32_t DictionaryBuilder::intern(std::string_view value, std::uint32_t hash) {
  const auto wrap = slots_.size() - 1;
  auto place = hash & wrap;
  for (; slots_[place].id != kNullId; place = (place + 1) & wrap) {
    if (slots_[place].hash == hash && isSameText((*storage_)[slots_[place].id], value)) {
      return slots_[place].id;
    }
  }
  const auto id = size();
  store(value);
  slots_[place] = {hash, id};
  if ((slots_.size() < kCachedSlots ? 8 : 2) * std::size_t{id} > slots_.size()) {
    growSlots();
  }
  return id;
}

[[gnu::flatten]] Buffer<std::uint32_t> DictionaryBuilder::internAll(const Dictionary& other) {
  Buffer<std::uint32_t> ids(other.size());
  ids[kNullId] = kNullId;
  // Hashing a few values ahead lets their cache misses overlap.
  std::array<std::uint32_t, 32> hashes{};
  for (std::uint32_t first = 1; first < other.size(); first += hashes.size()) {
    const auto count = std::min<std::uint32_t>(hashes.size(), other.size() - first);
    for (std::uint32_t at = 0; at < count; ++at) {
      hashes[at] = hashOf(other[first + at]);
      __builtin_prefetch(&slots_[hashes[at] & (slots_.size() - 1)]);
    }
    for (std::uint32_t at = 0; at < count && slots_.size() > kCachedSlots; ++at) {
      const auto& known = *storage_;
      const auto slot = slots_[hashes[at] & (slots_.size() - 1)];
      __builtin_prefetch(known.bytes.data() + known.offsets[slot.id * (slot.hash == hashes[at] ? 1 : 0)]);
    }
    for (std::uint32_t at = 0; at < count; ++at) {
      ids[first + at] = intern(other[first + at], hashes[at]);
    }
  }
  return ids;
}

DictionaryPtr DictionaryBuilder::snapshot() const {
  return std::make_shared<const Dictionary>(storage_, false, lineage_);
}

[[gnu::noinline]] void DictionaryBuilder::store(std::string_view value) {
  const auto& old = *storage_;
  if (old.bytes.size() + value.size() > old.bytes.capacity() ||
      old.offsets.size() == old.offsets.capacity()) {
    // Snapshots point into the old arrays, so those are left in place.
    auto larger = std::make_shared<Dictionary::Storage>();
    larger->bytes.reserve(2 * (old.bytes.size() + value.size()));
    larger->offsets.reserve(2 * old.offsets.size());
    larger->bytes.assign(old.bytes.begin(), old.bytes.end());
    larger->offsets.assign(old.offsets.begin(), old.offsets.end());
    storage_ = std::move(larger);
  }
  storage_->append(value);
}

[[gnu::noinline]] void DictionaryBuilder::growSlots() {
  Buffer<Slot> larger(2 * slots_.size(), Slot{});
  const auto wrap = larger.size() - 1;
  // Whether a slot is free cannot be predicted, so those that are get dropped without a branch.
  std::size_t used = 0;
  for (const auto slot : slots_) {
    slots_[used] = slot;
    used += slot.id != kNullId ? 1 : 0;
  }
  for (const auto slot : std::span(slots_).first(used)) {
    auto place = slot.hash & wrap;
    while (larger[place].id != kNullId) {
      place = (place + 1) & wrap;
    }
    larger[place] = slot;
  }
  slots_ = std::move(larger);
}

}  // namespace henge
