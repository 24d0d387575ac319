// Turns groups into tables that are small enough to send.
#pragma once

#include "query/aggregate/aggregate_spec.hpp"
#include "query/aggregate/group_table.hpp"
#include "segment/table.hpp"

namespace henge {

inline constexpr std::uint32_t kOutputRows = 16 * kBlockRows;

/// The group numbers for one table each. They are fewer where the states are large.
std::vector<Range> piecesOf(const GroupTable& groups);

Table tableOf(const Aggregate& spec, const GroupShape& shape, GroupTable& source, GroupNumbers groups,
              bool asStates);

}  // namespace henge
