#include "storage/compaction_tiers.hpp"

#include "storage/compaction_groups.hpp"

namespace henge {
namespace {

/// While segments keep coming, fewer are not worth a task.
constexpr std::size_t kLeastMergedWhileBusy = 4;
constexpr std::size_t kMostMerged = 1000;
constexpr double kRoundsUntilQuiet = 10;
/// After this much quiet the smaller segments need only half of a larger one's rows, after twice it a third.
constexpr double kRoundsPerStep = 120;

/// Leaves out what was partitioned on purpose, and what a compaction could not or would not make one segment.
std::vector<const SegmentEntry*> smallAmong(std::span<const SegmentEntry* const> chunk,
                                            std::uint64_t maxRows) {
  std::map<Position, std::size_t> compactedTogether;
  for (const auto* segment : chunk) {
    compactedTogether[segment->published] += segment->compactedAs != 0 ? 1 : 0;
  }
  std::vector<const SegmentEntry*> small;
  std::ranges::copy_if(chunk, std::back_inserter(small), [&](const SegmentEntry* segment) {
    return segment->rows <= maxRows / 2 && segment->partition.kind == PartitionBounds::Kind::Dynamic &&
           compactedTogether.at(segment->published) < 2;
  });
  std::ranges::stable_sort(small, {}, &SegmentEntry::rows);
  return small;
}

/// How many of the first to merge. The smallest come first.
std::size_t countToMerge(const std::vector<const SegmentEntry*>& segments, std::uint64_t maxRows,
                         double quietRounds) {
  const auto least = quietRounds >= kRoundsUntilQuiet ? 2 : kLeastMergedWhileBusy;
  const auto sizeRatio = 1 + (std::max(0.0, quietRounds) / kRoundsPerStep);
  std::size_t count = 0;
  std::uint64_t smallerRows = segments.front()->rows;
  for (std::size_t at = 1; at < std::min(segments.size(), kMostMerged); ++at) {
    const auto rows = segments[at]->rows;
    if (smallerRows + rows > maxRows) {
      break;
    }
    const bool isInReach = static_cast<double>(rows) <= sizeRatio * static_cast<double>(smallerRows);
    smallerRows += rows;
    if (isInReach && (at + 1 >= least || smallerRows > maxRows / 2)) {
      count = at + 1;
    }
  }
  return count;
}

}  // namespace

std::vector<const SegmentEntry*> chooseSmallSegments(std::span<const SegmentEntry* const> chunk,
                                                     std::uint64_t maxRows, double quietRounds) {
  const auto small = smallAmong(chunk, maxRows);
  if (small.size() < 2) {
    return {};
  }
  for (auto& [layout, segments] : familiesOf(small, RowLayout::of, Rollups::KeepApart)) {
    if (const auto count = countToMerge(segments, maxRows, quietRounds); count > 0) {
      segments.resize(count);
      return segments;
    }
  }
  return {};
}

}  // namespace henge
