#include "storage/compaction_groups.hpp"

#include "query/aggregators/registry.hpp"
#include "segment/table.hpp"

namespace henge {
namespace {

/// The time that the segment's rows are compacted in.
std::vector<Interval> spansOf(const SegmentEntry& segment, const std::optional<Granularity>& granularity) {
  if (!granularity) {
    return {segment.interval};
  }
  auto spans = segment.visible();
  for (auto& span : spans) {
    span = widenToBuckets(span, *granularity);
  }
  return spans;
}

void addToChunks(const SegmentEntry& segment, std::vector<TimeChunk>& chunks) {
  for (const auto& part : segment.visible()) {
    auto chunk = std::ranges::partition_point(
        chunks, [&](const TimeChunk& earlier) { return earlier.interval.end <= part.start; });
    for (; chunk != chunks.end() && chunk->interval.start < part.end; ++chunk) {
      if (chunk->segments.empty() || chunk->segments.back() != &segment) {
        chunk->segments.push_back(&segment);
      }
    }
  }
}

const ValueType* findDimensionType(const RowLayout& layout, const std::string& name) {
  const auto found = std::ranges::find(layout.dimensions, name, &std::pair<std::string, ValueType>::first);
  return found == layout.dimensions.end() ? nullptr : &found->second;
}

bool columnsAgree(const RowLayout& layout, const RowLayout& other) {
  const auto dimensionAgrees = [&](const std::pair<std::string, ValueType>& dimension) {
    const auto* own = findDimensionType(layout, dimension.first);
    return own == nullptr ? layout.rollup.findMetric(dimension.first) == nullptr : *own == dimension.second;
  };
  const auto metricAgrees = [&](const AggregatorSpec& metric) {
    const auto* own = layout.rollup.findMetric(metric.name);
    return own == nullptr ? findDimensionType(layout, metric.name) == nullptr : areCombinable(*own, metric);
  };
  return std::ranges::all_of(other.dimensions, dimensionAgrees) &&
         std::ranges::all_of(other.rollup.metrics, metricAgrees);
}

/// Makes `layout` hold the rows of both.
void widenLayout(RowLayout& layout, const RowLayout& other) {
  auto& [dimensions, rollup] = layout;
  for (const auto& dimension : other.dimensions) {
    if (findDimensionType(layout, dimension.first) == nullptr) {
      dimensions.push_back(dimension);
    }
  }
  for (const auto& metric : other.rollup.metrics) {
    if (rollup.findMetric(metric.name) == nullptr) {
      rollup.metrics.push_back(metric.input ? metric : combinerOf(metric));
    }
  }
  for (auto& metric : rollup.metrics) {
    // A count cannot be null, as it must be in the rows that lack it. Its sum can.
    const auto* theirs = other.rollup.findMetric(metric.name);
    if (theirs == nullptr ? !metric.input : theirs->function != metric.function) {
      metric = combinerOf(metric);
    }
  }
  rollup.enabled = rollup.enabled && other.rollup.enabled;
  if (other.rollup.granularity.meanLength() < rollup.granularity.meanLength()) {
    rollup.granularity = other.rollup.granularity;
  }
}

}  // namespace

Interval widenToBuckets(const Interval& interval, const Granularity& granularity) {
  const TimeBuckets buckets(granularity);
  return {interval.start <= kEternity.start ? kEternity.start : buckets.bucketOf(interval.start).start,
          interval.end >= kEternity.end ? kEternity.end : buckets.bucketOf(interval.end - 1ms).end};
}

std::vector<TimeChunk> timeChunksOf(std::span<const SegmentEntry* const> segments,
                                    const std::optional<Granularity>& granularity) {
  std::vector<Interval> spans;
  for (const auto* segment : segments) {
    std::ranges::copy(spansOf(*segment, granularity), std::back_inserter(spans));
  }
  std::ranges::sort(spans);
  std::vector<TimeChunk> chunks;
  for (const auto& span : spans) {
    const auto reached = chunks.empty() ? span.start : chunks.back().interval.end;
    if (span.start >= reached) {
      chunks.push_back({span});
    } else if (span.end > reached && granularity) {
      chunks.push_back({{reached, span.end}});
    } else if (span.end > reached) {
      chunks.back().interval.end = span.end;
    }
  }
  for (const auto* segment : segments) {
    addToChunks(*segment, chunks);
  }
  return chunks;
}

bool areCombinable(const AggregatorSpec& left, const AggregatorSpec& right) {
  const auto one = combinerOf(left);
  const auto other = combinerOf(right);
  return one.function == other.function && one.options == other.options;
}

RowLayout RowLayout::of(const SegmentEntry& segment) {
  RowLayout layout{.rollup = segment.rollup};
  for (const auto& [name, shape] : segment.columns) {
    if (name != kTimeColumn && segment.rollup.findMetric(name) == nullptr) {
      layout.dimensions.emplace_back(name, shape.type);
    }
  }
  return layout;
}

std::vector<SegmentFamily> familiesOf(std::span<const SegmentEntry* const> segments,
                                      const std::function<RowLayout(const SegmentEntry&)>& layoutOf,
                                      Rollups rollups) {
  std::vector<SegmentFamily> families;
  for (const auto* segment : segments) {
    auto layout = layoutOf(*segment);
    const auto family = std::ranges::find_if(families, [&](const SegmentFamily& known) {
      const bool rollsUpAlike = known.layout.rollup.enabled == layout.rollup.enabled &&
                                known.layout.rollup.granularity == layout.rollup.granularity;
      return (rollsUpAlike || rollups == Rollups::Join) && columnsAgree(known.layout, layout);
    });
    if (family == families.end()) {
      families.push_back({std::move(layout), {segment}});
    } else {
      widenLayout(family->layout, layout);
      family->segments.push_back(segment);
    }
  }
  return families;
}

}  // namespace henge
