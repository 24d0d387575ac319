// The writer of each query type.
#pragma once

#include "query/native/writers/result_writer.hpp"

namespace henge::native {

/// What the writers of grouped rows need to know of the query.
struct GroupedShape {
  Granularity granularity;
  Intervals intervals;
  std::vector<std::string> outputs;
  /// For timeseries: unless empty, one more output, which holds the time.
  std::string timeField{};
  /// For groupBy.
  bool asArrays = false;
};

ResultWriterPtr makeTimeseriesWriter(GroupedShape shape);
/// Also for search.
ResultWriterPtr makeTopNWriter(GroupedShape shape);
ResultWriterPtr makeGroupByWriter(GroupedShape shape);

struct ScanShape {
  /// Empty for all that the rows have.
  std::vector<std::string> columns;
  bool compacted = false;
  std::size_t batchSize = 0;
  /// False where rows of many segments are mixed.
  bool namesSegments = true;
};

ResultWriterPtr makeScanWriter(ScanShape shape);

/// Reads one row of times. The first output is also the timestamp.
ResultWriterPtr makeTimeBoundaryWriter(std::vector<std::string> outputs);

/// What to say where merged segments have different aggregators of one name.
enum class AggregatorMerge : std::uint8_t { Strict, Lenient, Earliest, Latest };

struct MetadataShape {
  enum class Fact : std::uint8_t {
    Cardinality,
    MinMax,
    Size,
    Interval,
    Granularity,
    Aggregators,
    Rollup,
    Unknown
  };

  std::set<Fact> facts;
  bool merges = false;
  AggregatorMerge aggregatorMerge = AggregatorMerge::Strict;
  std::string datasource{};
};

ResultWriterPtr makeMetadataWriter(MetadataShape shape);

}  // namespace henge::native
