#include "query/aggregate/group_table.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxGroups = std::size_t{1} << 30U;
constexpr std::size_t kPrefetchDistance = 12;

std::uint64_t hashOfKey(std::span<const std::uint64_t> key) {
  std::uint64_t hash = 0;
  for (const auto word : key) {
    const auto product = static_cast<__uint128_t>(hash ^ word ^ 0xA0761D6478BD642FU) * 0x9E3779B97F4A7C15U;
    hash = static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
  }
  return hash;
}

}  // namespace

std::size_t GroupShape::bytesPerGroup() const {
  // A hashed group has its key and up to four slots.
  std::size_t bytes = isArray ? 1 : (keys.wordsPerKey() + 4) * sizeof(std::uint64_t);
  for (const auto& aggregator : aggregators) {
    bytes += aggregator.function->traits().bytesPerGroup;
  }
  return bytes;
}

bool GroupShape::isFixedSize() const {
  return std::ranges::all_of(aggregators,
                             [](const auto& each) { return each.function->traits().isFixedSize; });
}

GroupTable::GroupTable(const GroupShape& shape, MemoryBudget& memory)
    : shape_(&shape),
      memory_(memory, "Grouping"),
      stateMemory_(memory, "Aggregating"),
      backlogs_(shape.aggregators.size()) {
  for (const auto& [function, groupsMayStayEmpty] : shape.aggregators) {
    accumulators_.push_back(function->makeAccumulator(groupsMayStayEmpty));
  }
  if (shape.isArray) {
    numberLimit_ = static_cast<std::uint32_t>(shape.keys.keyCount().value_or(0));
    memory_.resize(numberLimit_ * shape.bytesPerGroup());
    present_ = Presence(shape.rowCounter ? 0 : numberLimit_);
    resizeAccumulators(numberLimit_);
  }
}

Buffer<std::uint32_t> GroupTable::findOrAdd(std::vector<KeyCodes> parts, std::size_t count) {
  if (!shape_->isArray) {
    return findOrAddHashed(shape_->keys.pack(parts, count));
  }
  auto groups = shape_->keys.packNarrow(std::move(parts), count);
  markPresent(groups);
  return groups;
}

void GroupTable::markPresent(GroupNumbers groups) {
  if (!shape_->rowCounter) {
    present_.mark(groups);
  }
}

template <std::size_t kWidth>
void GroupTable::probe(std::span<const std::uint64_t> keys, std::span<std::uint32_t> groups) {
  const auto width = kWidth != 0 ? kWidth : shape_->keys.wordsPerKey();
  for (std::size_t at = 0; at < groups.size(); ++at) {
    groups[at] = static_cast<std::uint32_t>(hashOfKey(keys.subspan(at * width, width)));
  }
  keys_.resize((numberLimit_ + groups.size()) * width);
  auto* const stored = keys_.data();
  auto* const slots = slots_.data();
  const auto mask = slots_.size() - 1;
  const auto lastToFetch =
      slots_.size() < kGroupsInCache ? 0 : groups.size() - std::min(groups.size(), 2 * kPrefetchDistance);
  auto known = numberLimit_;
  for (std::size_t at = 0; at < groups.size(); ++at) {
    if (at < lastToFetch) {
      __builtin_prefetch(&slots[groups[at + (2 * kPrefetchDistance)] & mask]);
      const auto likely = std::max(slots[groups[at + kPrefetchDistance] & mask].groupPlusOne, 1U) - 1;
      __builtin_prefetch(&stored[likely * width]);
    }
    const auto hash = groups[at];
    const auto* key = &keys[at * width];
    const auto holdsKey = [&](const Slot& slot) {
      // With a predicate, this is a loop and no call of memcmp.
      return slot.hash == hash &&
             std::equal(key, key + width, &stored[(slot.groupPlusOne - 1) * width], std::equal_to());
    };
    auto place = hash & mask;
    while (slots[place].groupPlusOne != 0 && !holdsKey(slots[place])) {
      place = (place + 1) & mask;
    }
    if (slots[place].groupPlusOne == 0) {
      std::copy_n(key, width, &stored[known * width]);
      slots[place] = {hash, ++known};
    }
    groups[at] = slots[place].groupPlusOne - 1;
  }
  numberLimit_ = known;
  keys_.resize(numberLimit_ * width);
}

Buffer<std::uint32_t> GroupTable::findOrAddHashed(std::span<const std::uint64_t> keys) {
  const auto width = shape_->keys.wordsPerKey();
  Buffer<std::uint32_t> groups(keys.size() / width);
  makeRoom(numberLimit_ + groups.size());
  if (width == 1) {
    probe<1>(keys, groups);
  } else if (width == 2) {
    probe<2>(keys, groups);
  } else {
    probe<0>(keys, groups);
  }
  resizeAccumulators(numberLimit_);
  return groups;
}

void GroupTable::makeRoom(std::size_t groups) {
  if (groups * 2 <= slots_.size()) {
    return;
  }
  if (groups > kMaxGroups) {
    fail(ErrorKind::ResourceLimit, "The query has more than {} groups", kMaxGroups);
  }
  const auto capacity = std::bit_ceil(groups);
  memory_.resize(capacity * shape_->bytesPerGroup());
  keys_.reserve(capacity * shape_->keys.wordsPerKey());
  Buffer<Slot> larger(capacity * 2, Slot{});
  const auto mask = larger.size() - 1;
  for (const auto slot : slots_) {
    if (slot.groupPlusOne != 0) {
      auto place = slot.hash & mask;
      while (larger[place].groupPlusOne != 0) {
        place = (place + 1) & mask;
      }
      larger[place] = slot;
    }
  }
  slots_ = std::move(larger);
}

void GroupTable::addSoon(std::size_t aggregator, const AggregatorBatch& batch, GroupNumbers groups) {
  if (shape_->aggregators[aggregator].function->traits().takesBacklog) {
    backlogs_[aggregator].add(accumulator(aggregator), batch, groups);
  } else {
    accumulator(aggregator).add(batch, groups);
  }
}

void GroupTable::settle() {
  for (std::size_t at = 0; at < backlogs_.size(); ++at) {
    backlogs_[at].flush(accumulator(at));
  }
  chargeStates();
}

void GroupTable::chargeStates() {
  std::size_t bytes = 0;
  for (std::size_t at = 0; at < accumulators_.size(); ++at) {
    bytes += accumulators_[at]->heapBytes() + backlogs_[at].heapBytes();
  }
  if (bytes != stateBytes_) {
    stateMemory_.resize(bytes);
    stateBytes_ = bytes;
  }
}

std::size_t GroupTable::grownBytes() const {
  return stateBytes_ + (shape_->isArray ? 0 : numberLimit_ * shape_->bytesPerGroup());
}

void GroupTable::resizeAccumulators(std::size_t groups) {
  for (const auto& accumulator : accumulators_) {
    accumulator->resize(groups);
  }
}

Buffer<std::uint32_t> GroupTable::groupsIn(Range numbers) const {
  if (!shape_->isArray) {
    return sequence(numbers.size(), numbers.begin);
  }
  if (shape_->rowCounter) {
    const auto counts = accumulators_[*shape_->rowCounter]->results(sequence(numbers.size(), numbers.begin));
    return numbersMarked(counts->readAll().longs.data(), numbers);
  }
  return present_.markedIn(numbers);
}

Buffer<std::uint32_t> GroupTable::partitionsOf(GroupNumbers groups, std::size_t partitions) const {
  const auto width = shape_->keys.wordsPerKey();
  const auto keys = keysOf(groups);
  Buffer<std::uint32_t> found(groups.size());
  for (std::size_t at = 0; at < groups.size(); ++at) {
    // The high half, because the low half places keys within a partition's table.
    const auto high = hashOfKey(std::span(keys).subspan(at * width, width)) >> 32U;
    found[at] = static_cast<std::uint32_t>((high * partitions) >> 32U);
  }
  return found;
}

Buffer<std::uint32_t> GroupTable::inPartition(GroupNumbers groups, std::size_t partition,
                                              std::size_t partitions) const {
  auto picked = partitionsOf(groups, partitions);
  std::size_t count = 0;
  for (std::size_t at = 0; at < groups.size(); ++at) {
    const bool isIn = picked[at] == partition;
    picked[count] = groups[at];
    count += isIn ? 1 : 0;
  }
  picked.resize(count);
  return picked;
}

Buffer<std::uint64_t> GroupTable::keysOf(GroupNumbers groups) const {
  if (shape_->isArray) {
    return {groups.begin(), groups.end()};
  }
  const auto width = shape_->keys.wordsPerKey();
  if (width == 1) {
    return gather(keys_, groups);
  }
  Buffer<std::uint64_t> keys(groups.size() * width);
  for (std::size_t at = 0; at < groups.size(); ++at) {
    std::copy_n(&keys_[groups[at] * width], width, &keys[at * width]);
  }
  return keys;
}

void GroupTable::merge(const GroupTable& other, GroupNumbers otherGroups) {
  Buffer<std::uint32_t> found;
  if (shape_->isArray) {
    markPresent(otherGroups);
  } else {
    found = findOrAddHashed(other.keysOf(otherGroups));
  }
  for (std::size_t at = 0; at < accumulators_.size(); ++at) {
    accumulators_[at]->mergeFrom(*other.accumulators_[at], otherGroups,
                                 shape_->isArray ? otherGroups : found);
  }
  chargeStates();
}

}  // namespace henge
