// One reader for each query type. Each is given the rows that the query's common fields describe.
#pragma once

#include "query/native/datasource_parser.hpp"
#include "query/native/writers/writers.hpp"

namespace henge::native {

struct QueryInput {
  /// Filtered. Virtual columns are not among its columns, but go into the expressions that read them.
  Relation relation;
  Intervals intervals;
  const VirtualColumns& virtualColumns;
  bool isSubquery = false;
};

struct LoweredQuery {
  /// In a subquery, with the columns that the outer query sees.
  Relation relation;
  ResultWriterPtr writer;
  /// The time of all rows, if it is only the start of the intervals and so is nothing to filter by.
  std::optional<Timestamp> timeOfAll{};
};

LoweredQuery lowerQuery(const JsonField& query, bool isSubquery);

LoweredQuery readTimeseries(const JsonField& query, QueryInput input);
LoweredQuery readTopN(const JsonField& query, QueryInput input);
LoweredQuery readGroupBy(const JsonField& query, QueryInput input);
LoweredQuery readSearch(const JsonField& query, QueryInput input);
LoweredQuery readScan(const JsonField& query, QueryInput input);
LoweredQuery readTimeBoundary(const JsonField& query, QueryInput input);
LoweredQuery readDataSourceMetadata(const JsonField& query, QueryInput input);
LoweredQuery readSegmentMetadata(const JsonField& query, QueryInput input);

inline SortKey byBucket(bool descending = false) {
  return {std::string(kBucketColumn), {.descending = descending}};
}

}  // namespace henge::native
