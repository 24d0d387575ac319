#include "ingest/compact/compact_spec.hpp"

#include "base/codec.hpp"
#include "base/iso_time.hpp"
#include "base/json_time.hpp"
#include "storage/compaction_groups.hpp"

namespace henge {
namespace {

std::optional<Granularity> readOptionalGranularity(const JsonField& field) {
  return field.present() ? std::optional(readGranularityOr(field, {})) : std::nullopt;
}

void readGranularities(const JsonField& root, CompactSettings& settings) {
  const auto field = root["granularitySpec"];
  settings.segmentGranularity = readOptionalGranularity(field["segmentGranularity"]);
  if (const auto older = readOptionalGranularity(root["segmentGranularity"])) {
    if (settings.segmentGranularity.value_or(*older) != *older) {
      root["segmentGranularity"].reject("differs from granularitySpec.segmentGranularity; give only that");
    }
    settings.segmentGranularity = older;
  }
  settings.queryGranularity = readOptionalGranularity(field["queryGranularity"]);
  if (const auto& query = settings.queryGranularity) {
    if (query->isAll()) {
      field["queryGranularity"].reject("[all] is not supported, because rows would have no time");
    }
    if (query->meanLength() > settings.segmentGranularity.value_or(Granularity()).meanLength()) {
      field["queryGranularity"].reject("is coarser than segmentGranularity");
    }
  }
  if (field["rollup"].present()) {
    settings.rollup = field["rollup"].flagOr(true);
  }
}

Interval readCompactedInterval(const JsonField& field) {
  const auto interval = field.parsed(parseInterval);
  if (interval.empty()) {
    field.reject("covers no time; an interval does not include its end");
  }
  return interval;
}

/// Of DATASOURCE_START_END_VERSION, which may be followed by _PARTITION.
Interval intervalInId(std::string_view id, const std::string& datasource, const JsonField& field) {
  const auto times = id.substr(std::min(id.size(), datasource.size() + 1));
  const auto first = times.find('_');
  const auto second = times.find('_', first + 1);
  if (id.starts_with(datasource + "_") && second != std::string_view::npos) {
    auto interval = attempt([&] {
      return parseInterval(
          fmt::format("{}/{}", times.substr(0, first), times.substr(first + 1, second - first - 1)));
    });
    if (interval.ok() && !interval.value().empty()) {
      return interval.value();
    }
  }
  field.reject(fmt::format("[{}] is not the id of a segment of [{}]", excerpt(id), datasource));
}

/// An id, a descriptor, or the whole JSON of a segment.
std::string readSegmentId(const JsonField& field, const std::string& datasource) {
  if (!field.isObject()) {
    return field.text();
  }
  const bool isDescriptor = field["itvl"].present();
  const auto interval = readCompactedInterval(field[isDescriptor ? "itvl" : "interval"]);
  const auto version = readTime(field[isDescriptor ? "ver" : "version"]);
  const auto partition =
      (isDescriptor ? field["part"] : field["shardSpec"]["partitionNum"]).integerOr(0, 0, UINT32_MAX);
  return segmentIdOf(field["dataSource"].textOr(datasource), interval, {version}, partition).value;
}

void readListedSegments(const JsonField& list, SegmentChoice& input) {
  std::vector<Interval> intervals;
  for (const auto& item : list.items()) {
    const auto id = readSegmentId(item, input.datasource);
    intervals.push_back(intervalInId(id, input.datasource, item));
    input.ids.insert({id});
  }
  if (intervals.empty()) {
    list.reject("must list at least one segment");
  }
  input.intervals = condense(std::move(intervals));
}

SegmentChoice readCompactedInput(const JsonField& root) {
  static const Choices<bool> kListsSegments{{"interval", false}, {"segments", true}, {"minor", true}};
  SegmentChoice input{readName(root["dataSource"]), {}};
  const auto nested = root["ioConfig"]["inputSpec"];
  const std::array ways{nested.present(), root["interval"].present(), !root["segments"].items().empty()};
  if (std::ranges::count(ways, true) != 1) {
    nested.reject("give exactly one of this, [interval] and [segments]");
  }
  const auto field = nested.present() ? nested : root;
  const bool listsSegments = !field["segments"].items().empty();
  if (nested.present() ? field["type"].chooseOr(kListsSegments, listsSegments) : listsSegments) {
    readListedSegments(field["segments"], input);
  } else {
    field["segments"].refuseIfSet();
    input.intervals = {readCompactedInterval(field["interval"])};
  }
  field["sha256OfSortedSegmentIds"].refuseIfSet();
  return input;
}

}  // namespace

std::uint32_t CompactSettings::fingerprint() const {
  ByteWriter out;
  const auto add = [&](const auto&... values) { (codec::write(out, values), ...); };
  add(dimensions.size());
  for (const auto& dimension : dimensions) {
    add(dimension.name, dimension.type, dimension.lists, dimension.findsType);
  }
  add(keepsOtherDimensions, excludedDimensions, metrics, transform.filter, segmentGranularity,
      queryGranularity, rollup);
  const auto& partitioning = tuning.partitioning;
  add(tuning.maxRowsPerSegment, partitioning.kind, partitioning.dimensions, partitioning.shards,
      partitioning.targetRows);
  return std::max<std::uint32_t>(1, checksum(out.bytes()));
}

CompactSettings readCompactSettings(const JsonField& root, const JsonField& context) {
  for (const auto& refused : {root["projections"], root["baseTable"], root["transformSpec"]["transforms"],
                              root["transformSpec"]["virtualColumns"]}) {
    refused.refuseIfSet();
  }
  if (root["dimensions"].present()) {
    root["dimensions"].reject("is not supported; use dimensionsSpec");
  }
  DataSchema listed;
  readCompactedColumns(root, listed);
  if (std::ranges::any_of(listed.dimensions,
                          [](const auto& dimension) { return dimension.maxLength.has_value(); })) {
    root["dimensionsSpec"].reject("maxStringLength is not supported in a compaction");
  }
  CompactSettings settings{.dimensions = std::move(listed.dimensions),
                           .keepsOtherDimensions = listed.discoversDimensions,
                           .excludedDimensions = root["dimensionsSpec"]["dimensionExclusions"].texts(),
                           .transform = readTransformSpec(root["transformSpec"])};
  if (root["metricsSpec"].present()) {
    settings.metrics = std::move(listed.rollup.metrics);
  }
  readGranularities(root, settings);
  Tuning defaults;
  defaults.maxRowsPerSegment = readCountOr(root["maxRowsPerSegment"], defaults.maxRowsPerSegment);
  settings.tuning = readTuning(root["tuningConfig"], context, defaults);
  return settings;
}

CompactSpec readCompactSpec(const JsonField& root) {
  const auto io = root["ioConfig"];
  io["type"].allowOnly({"compact"});
  // The inputs are always dropped, and nothing else is.
  std::ignore = io["dropExisting"].flagOr(false);
  CompactSpec spec{readCompactedInput(root), readCompactSettings(root, root["context"]),
                   io["allowMissingColumns"].flagOr(false)};
  const auto& granularity = spec.settings.segmentGranularity;
  if (!io["allowNonAlignedInterval"].flagOr(false) && granularity && spec.input.ids.empty()) {
    const auto& interval = spec.input.intervals.front();
    if (const auto whole = widenToBuckets(interval, *granularity); whole != interval) {
      fail(ErrorKind::InvalidInput,
           "Interval [{}] is not aligned with segmentGranularity; use [{}], or set "
           "ioConfig.allowNonAlignedInterval",
           formatInterval(interval), formatInterval(whole));
    }
  }
  return spec;
}

}  // namespace henge
