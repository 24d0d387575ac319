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
    : shape_(&shape), memory_(memory, "Grouping"), stateMemory_(memory, "Aggregating") {
  for (const auto& [function, groupsMayStayEmpty] : shape.aggregators) {
    accumulators_.push_back(function->makeAccumulator(groupsMayStayEmpty));
  }
  if (shape.isArray) {
    numberLimit_ = static_cast<std::uint32_t>(shape.keys.keyCount().value_or(0));
    memory_.resize(numberLimit_ * shape.bytesPerGroup());
    present_.assign(numberLimit_, 0);
    resizeAccumulators(numberLimit_);
  }
}

Buffer<std::uint32_t> GroupTable::findOrAdd(std::vector<KeyCodes> parts, std::size_t count) {
  if (!shape_->isArray) {
    return findOrAddHashed(shape_->keys.pack(parts, count));
  }
  auto groups = shape_->keys.packNarrow(std::move(parts), count);
  auto* present = present_.data();
  for (const auto group : GroupNumbers(groups)) {
    present[group] = 1;
  }
  return groups;
}

Buffer<std::uint32_t> GroupTable::findOrAddHashed(std::span<const std::uint64_t> keys) {
  const auto width = shape_->keys.wordsPerKey();
  const auto count = keys.size() / width;
  makeRoom(numberLimit_ + count);
  const auto mask = slots_.size() - 1;

  Buffer<std::uint32_t> groups(count);
  for (std::size_t at = 0; at < count; ++at) {
    groups[at] = static_cast<std::uint32_t>(hashOfKey(keys.subspan(at * width, width)));
  }
  for (std::size_t at = 0; at < count; ++at) {
    __builtin_prefetch(&slots_[groups[std::min(at + kPrefetchDistance, count - 1)] & mask]);
    const auto hash = groups[at];
    const auto key = keys.subspan(at * width, width);
    const auto holdsKey = [&](const Slot& slot) {
      const auto* stored = &keys_[(slot.groupPlusOne - 1) * width];
      return slot.hash == hash &&
             (width == 1 ? *stored == key[0] : std::equal(key.begin(), key.end(), stored));
    };
    auto place = hash & mask;
    while (slots_[place].groupPlusOne != 0 && !holdsKey(slots_[place])) {
      place = (place + 1) & mask;
    }
    if (slots_[place].groupPlusOne == 0) {
      slots_[place] = {hash, ++numberLimit_};
      keys_.insert(keys_.end(), key.begin(), key.end());
    }
    groups[at] = slots_[place].groupPlusOne - 1;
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

void GroupTable::chargeStates() {
  std::size_t bytes = 0;
  for (const auto& accumulator : accumulators_) {
    bytes += accumulator->heapBytes();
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
  Buffer<std::uint32_t> groups(numbers.size());
  std::size_t count = 0;
  for (auto group = numbers.begin; group < numbers.end; ++group) {
    groups[count] = group;
    count += present_[group];
  }
  groups.resize(count);
  return groups;
}

Buffer<std::uint32_t> GroupTable::inPartition(GroupNumbers groups, std::size_t partition,
                                              std::size_t partitions) const {
  const auto width = shape_->keys.wordsPerKey();
  Buffer<std::uint32_t> picked;
  for (const auto group : groups) {
    // The high half, because the low half places keys within a partition's table.
    const auto high = hashOfKey(std::span(keys_).subspan(group * width, width)) >> 32U;
    if ((high * partitions) >> 32U == partition) {
      picked.push_back(group);
    }
  }
  return picked;
}

Buffer<std::uint64_t> GroupTable::keysOf(GroupNumbers groups) const {
  if (shape_->isArray) {
    return {groups.begin(), groups.end()};
  }
  const auto width = shape_->keys.wordsPerKey();
  Buffer<std::uint64_t> keys(groups.size() * width);
  for (std::size_t at = 0; at < groups.size(); ++at) {
    std::copy_n(&keys_[groups[at] * width], width, &keys[at * width]);
  }
  return keys;
}

void GroupTable::merge(const GroupTable& other, GroupNumbers otherGroups) {
  Buffer<std::uint32_t> found;
  if (shape_->isArray) {
    for (const auto group : otherGroups) {
      present_[group] = 1;
    }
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
