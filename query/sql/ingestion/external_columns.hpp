// Finds what a plan reads of its external tables.
#pragma once

#include "query/sql/ingestion/external_table.hpp"

namespace henge::sql {

/// Clears the columns that nothing reads, and sets the time fields. The plan is not yet optimized.
void findReadFields(const PlannedQuery& query, std::vector<ExternalTable>& externals);

}  // namespace henge::sql
