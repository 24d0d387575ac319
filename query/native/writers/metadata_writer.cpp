// The answer of segmentMetadata.
#include <ranges>

#include "base/iso_time.hpp"
#include "base/json_time.hpp"
#include "query/aggregators/registry.hpp"
#include "query/engine/describe.hpp"
#include "query/native/aggregator_parser.hpp"
#include "query/native/writers/writers.hpp"

namespace henge::native {
namespace {

using Fact = MetadataShape::Fact;

/// A column of one segment, or of several merged.
struct ColumnReport {
  ColumnAnalysis analysis;
  std::string type;
  bool isComplex = false;
  std::string problem{};

  void merge(const ColumnReport& other) {
    if (problem.empty() && type != other.type) {
      problem = fmt::format("error:cannot_merge_diff_types: [{}] and [{}]", type, other.type);
    }
    const auto& more = other.analysis;
    analysis.shape.nullable |= more.shape.nullable;
    analysis.shape.multiValue |= more.shape.multiValue;
    analysis.bytes += more.bytes;
    analysis.cardinality = std::max(analysis.cardinality, more.cardinality);
    analysis.least =
        !analysis.least || (more.least && more.least < analysis.least) ? more.least : analysis.least;
    analysis.most = std::max(analysis.most, more.most);
  }
};

ColumnReport reportOn(const ColumnAnalysis& column, const RollupSpec& rollup) {
  const auto* metric = rollup.findMetric(column.name);
  const auto complexType = metric != nullptr ? storedTypeName(*metric) : "";
  return {column, complexType.empty() ? std::string(typeName(column.shape.type)) : complexType,
          !complexType.empty()};
}

/// The latest segment's columns come first.
std::vector<ColumnReport> mergeColumns(std::span<const SegmentAnalysis> segments) {
  std::vector<ColumnReport> columns;
  std::map<std::string_view, std::size_t> places;
  for (const auto& segment : std::views::reverse(segments)) {
    for (const auto& column : segment.columns) {
      auto report = reportOn(column, segment.description.rollup);
      if (const auto [place, isNew] = places.try_emplace(column.name, columns.size()); isNew) {
        columns.push_back(std::move(report));
      } else {
        columns[place->second].merge(report);
      }
    }
  }
  return columns;
}

/// As JSON, by name.
std::map<std::string, std::string> mergeAggregators(std::span<const SegmentAnalysis> segments,
                                                    AggregatorMerge rule) {
  std::map<std::string, std::string> merged;
  for (const auto& segment : segments) {
    for (const auto& metric : segment.description.rollup.metrics) {
      JsonWriter out;
      writeCombiningAggregator(out, metric);
      const auto json = out.take();
      auto& known = merged.try_emplace(metric.name, json).first->second;
      if (known == json || rule == AggregatorMerge::Earliest) {
        continue;
      }
      if (rule == AggregatorMerge::Strict) {
        return {};
      }
      known = rule == AggregatorMerge::Latest ? json : "null";
    }
  }
  return merged;
}

class MetadataWriter final : public ResultWriter {
 public:
  explicit MetadataWriter(MetadataShape shape) : shape_(std::move(shape)) {}

 private:
  [[nodiscard]] bool wants(Fact fact) const { return shape_.facts.contains(fact); }

  void writeRows(const Rows& rows, const std::optional<Interval>& /*extent*/) override {
    segments_.push_back(analysisIn(rows.table));
    id_ = origins().at(rows.origin);
    if (!shape_.merges) {
      finish();
    }
  }

  void finish() override {
    auto segments = std::exchange(segments_, {});
    if (segments.empty()) {
      return;
    }
    std::ranges::stable_sort(segments, {},
                             [](const auto& segment) { return segment.description.interval.end; });
    const auto latest = segments.back().description.interval;
    out().beginObject().key("id").text(segments.size() == 1
                                           ? id_
                                           : fmt::format("{}_{}_{}_merged", shape_.datasource,
                                                         formatTime(latest.start), formatTime(latest.end)));
    writeIntervals(segments);
    std::uint64_t bytes = 0;
    out().key("columns").beginObject();
    for (const auto& column : mergeColumns(segments)) {
      writeColumn(column);
      bytes += column.analysis.bytes;
    }
    std::uint64_t rows = 0;
    for (const auto& segment : segments) {
      rows += segment.rows;
    }
    out().endObject().key("size").count(wants(Fact::Size) ? bytes + rows : 0).key("numRows").count(rows);
    writeAggregators(segments);
    writeRollup(segments);
    out().key("projections").null().key("timestampSpec").null().endObject();
  }

  void writeIntervals(std::span<const SegmentAnalysis> segments) {
    out().key("intervals");
    if (!wants(Fact::Interval)) {
      out().null();
      return;
    }
    std::vector<Interval> intervals;
    for (const auto& segment : segments) {
      intervals.push_back(segment.description.interval);
    }
    out().texts(condense(std::move(intervals)), formatInterval);
  }

  void writeColumn(const ColumnReport& column) {
    const auto& facts = column.analysis;
    const bool sound = column.problem.empty();
    const bool isText = sound && !column.isComplex && facts.shape.type == ValueType::String;
    const std::string type = sound ? column.type : "STRING";
    out().key(facts.name).beginObject();
    out().key("typeSignature").text(sound && column.isComplex ? fmt::format("COMPLEX<{}>", type) : type);
    out().key("type").text(type).key("hasMultipleValues").flag(isText && facts.shape.multiValue);
    out().key("hasNulls").flag(sound && facts.shape.nullable);
    out().key("size").integer(sound ? static_cast<std::int64_t>(facts.bytes) : -1);
    const auto cardinality = static_cast<std::int64_t>(wants(Fact::Cardinality) ? facts.cardinality : 0);
    out().key("cardinality").value(isText ? Value(cardinality) : Value());
    const bool showsExtremes = isText && wants(Fact::MinMax);
    out().key("minValue").value(showsExtremes && facts.least ? Value(*facts.least) : Value());
    out().key("maxValue").value(showsExtremes && facts.most ? Value(*facts.most) : Value());
    out().key("errorMessage").value(sound ? Value() : Value(column.problem)).endObject();
  }

  void writeAggregators(std::span<const SegmentAnalysis> segments) {
    const auto aggregators =
        mergeAggregators(wants(Fact::Aggregators) ? segments : segments.first(0), shape_.aggregatorMerge);
    out().key("aggregators");
    if (aggregators.empty()) {
      out().null();
      return;
    }
    out().beginObject();
    for (const auto& [name, json] : aggregators) {
      out().key(name).token(json);
    }
    out().endObject();
  }

  void writeRollup(std::span<const SegmentAnalysis> segments) {
    const auto& first = segments[0].description.rollup;
    const auto allAgreeOn = [&](auto member) {
      return std::ranges::all_of(
          segments, [&](const auto& segment) { return segment.description.rollup.*member == first.*member; });
    };
    out().key("queryGranularity");
    if (wants(Fact::Granularity) && allAgreeOn(&RollupSpec::granularity)) {
      writeGranularity(out(), first.granularity);
    } else {
      out().null();
    }
    out().key("rollup");
    wants(Fact::Rollup) && allAgreeOn(&RollupSpec::enabled) ? out().flag(first.enabled) : out().null();
  }

  MetadataShape shape_;
  std::vector<SegmentAnalysis> segments_;
  std::string id_;
};

}  // namespace

ResultWriterPtr makeMetadataWriter(MetadataShape shape) {
  return std::make_unique<MetadataWriter>(std::move(shape));
}

}  // namespace henge::native
