#include "ingest/stream/live_generations.hpp"

namespace henge {

std::vector<Part> Generation::parts() const {
  auto all = frozen;
  all.insert(all.end(), tail.begin(), tail.end());
  return all;
}

std::size_t Generation::partsToIndex() const {
  const auto onDisk = std::ranges::partition_point(frozen, std::not_fn(&Part::inMemory)) - frozen.begin();
  return static_cast<std::size_t>(onDisk) - indexed;
}

const Generation* LiveGenerations::find(std::uint64_t number) const {
  return number < held_.front().number || number > open().number ? nullptr
                                                                 : &held_[number - held_.front().number];
}

std::map<std::uint64_t, Rejects> LiveGenerations::rejects() const {
  std::map<std::uint64_t, Rejects> all;
  for (const auto& generation : held_) {
    all.emplace(generation.number, generation.rejects);
  }
  return all;
}

void LiveGenerations::restart(std::uint64_t generation, const Offsets& offsets) {
  held_ = {Generation{generation, offsets, offsets}};
}

bool LiveGenerations::fits(const StreamEntry& stream) const {
  const auto* next = find(stream.generation);
  const auto agrees = [&](const auto& start) {
    const auto stored = stream.offsets.find(start.first);
    // The catalog learns of a push log with its first push.
    return start.second == (stored == stream.offsets.end() ? Offset() : stored->second);
  };
  return next != nullptr && std::ranges::all_of(next->from, agrees);
}

void LiveGenerations::addStarts(const Offsets& starts) {
  held_.back().from.insert(starts.begin(), starts.end());
  held_.back().to.insert(starts.begin(), starts.end());
}

void LiveGenerations::add(std::span<const ParsedBatch> batches, std::vector<Part> tail, SteadyTime now) {
  auto& generation = held_.back();
  if (!generation.hasRead()) {
    generation.began = now;
  }
  generation.tail = std::move(tail);
  for (const auto& batch : batches) {
    generation.from.try_emplace(batch.partition, batch.from);
    generation.to[batch.partition] = batch.to;
    generation.logBytes += batch.logBytes;
    if (batch.receipt) {
      generation.receipts.push_back(*batch.receipt);
    }
    if (batch.lost) {
      generation.lost.push_back(*batch.lost);
    }
    if (!batch.rejects.messages.empty() || batch.rejects.letGo > 0) {
      addRejects(batch.rejects);
    }
  }
}

void LiveGenerations::addRejects(const Rejects& rejects) {
  held_.back().rejects.add(rejects);
  auto room = rejects.maxBytes;
  for (auto generation = held_.rbegin(); generation != held_.rend(); ++generation) {
    generation->rejects.shrinkTo(room);
    room -= generation->rejects.bytes;
  }
}

void LiveGenerations::freeze() {
  auto& generation = held_.back();
  std::ranges::move(std::exchange(generation.tail, {}), std::back_inserter(generation.frozen));
}

void LiveGenerations::seal(Timestamp now) {
  if (open().hasRead()) {
    freeze();
    held_.back().sealed = now;
    held_.push_back({open().number + 1, open().to, open().to});
  }
}

void LiveGenerations::notePersisted(std::uint64_t number, const std::vector<Part>& parts) {
  if (find(number) != nullptr) {
    auto& frozen = held_[number - held_.front().number].frozen;
    std::ranges::copy(parts, std::ranges::find_if(frozen, &Part::inMemory));
  }
}

void LiveGenerations::noteIndexed(std::uint64_t number, PartRange merged, Part part) {
  if (find(number) != nullptr) {
    auto& generation = held_[number - held_.front().number];
    const auto first = generation.frozen.begin() + merged.first;
    *first = std::move(part);
    generation.frozen.erase(first + 1, first + merged.count);
    generation.indexed = merged.first + 1;
  }
}

void LiveGenerations::releaseBelow(std::uint64_t number) {
  while (held_.size() > 1 && held_.front().number < number) {
    held_.pop_front();
  }
}

}  // namespace henge
