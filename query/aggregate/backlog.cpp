#include "query/aggregate/backlog.hpp"

#include "segment/vector_loop.hpp"

namespace henge {
namespace {

constexpr std::size_t kStateBytesInCache = 4 * kMiB;
constexpr std::size_t kMostBacklogBytes = 64 * kMiB;
/// Few enough to be ordered within the cache.
constexpr std::size_t kBacklogRunRows = 32 * std::size_t{kBlockRows};

}  // namespace

void Backlog::add(Accumulator& accumulator, const AggregatorBatch& batch, GroupNumbers groups) {
  const auto stateBytes = accumulator.heapBytes();
  if (heapBytes_ > std::min(stateBytes, kMostBacklogBytes) || batch.dictionary != dictionary_ ||
      batch.values.type != open_.values.type) {
    flush(accumulator);
    dictionary_ = batch.dictionary;
    open_.values.type = batch.values.type;
  }
  if (stateBytes < kStateBytesInCache && heapBytes_ == 0) {
    accumulator.add(batch, groups);
    return;
  }
  open_.values.append(batch.values);
  open_.groups.insert(open_.groups.end(), groups.begin(), groups.end());
  heapBytes_ +=
      groups.size() * (sizeof(std::uint32_t) + (dictionary_ ? sizeof(std::uint32_t) : sizeof(double) + 1));
  if (open_.groups.size() >= kBacklogRunRows) {
    closeRun();
  }
}

void Backlog::closeRun() {
  // Where a later group's number is larger it joins the last part, so that each group stays in one.
  if (closed_.empty()) {
    shift_ = std::bit_width(std::ranges::max(open_.groups) / kParts);
  }
  Buffer<std::uint32_t> parts(open_.groups.size());
  kernels::vectorLoop(parts.size(),
                      [to = parts.data(), groups = open_.groups.data(), shift = shift_](std::size_t at) {
                        to[at] = std::min<std::uint32_t>(groups[at] >> shift, kParts - 1);
                      });
  auto& run = closed_.emplace_back();
  const auto order = orderByPart(parts, run.ends);
  run.values = open_.values.takeValues(order);
  run.groups = gather(open_.groups, order);
  open_.groups.clear();
  open_.values.nulls.clear();
  open_.values.withValues([&](auto array) { (open_.values.*array).clear(); });
}

void Backlog::flush(Accumulator& accumulator) {
  if (!open_.groups.empty()) {
    closeRun();
  }
  for (std::size_t part = 0; part < kParts && !closed_.empty(); ++part) {
    for (const auto& run : closed_) {
      if (const Range rows{run.ends[part], run.ends[part + 1]}; rows.size() > 0) {
        accumulator.add({run.values.slice(rows.begin, rows.size()), dictionary_},
                        std::span(run.groups).subspan(rows.begin, rows.size()));
      }
    }
  }
  closed_.clear();
  heapBytes_ = 0;
}

}  // namespace henge
