// One reader for each query type. Each is given the scan that the query's common fields describe.
#pragma once

#include "query/native/native_query.hpp"

namespace henge::native {

Query readTimeseries(const JsonField& query, Scan scan);
Query readTopN(const JsonField& query, Scan scan);
Query readGroupBy(const JsonField& query, Scan scan);
Query readScan(const JsonField& query, Scan scan);
Query readTimeBoundary(const JsonField& query, Scan scan);

/// From the `offset` and `limit` of `holder`. Where `leastLimit` allows a limit of 0, it stands for none.
Limit readLimit(const JsonField& holder, std::int64_t leastLimit = 1);

/// How many rows must be produced for the limit to have its own.
std::optional<std::uint64_t> rowsNeededBy(const Limit& limit);

/// Druid takes any prefix of "ascending" or "descending".
bool readIsDescending(const JsonField& direction);

}  // namespace henge::native
