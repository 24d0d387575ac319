// Filters, groups and aggregates tables on all cores.
#pragma once

#include "base/work_context.hpp"
#include "query/aggregate/aggregate_spec.hpp"
#include "query/aggregate/common_ids.hpp"
#include "query/shared_table.hpp"
#include "segment/table.hpp"

namespace henge {

struct TableRows {
  SharedTable table;
  /// Ascending, and none is empty.
  std::vector<Range> ranges;
  /// The first row's place in the stored order of all the query's rows, which breaks ties in first and last.
  std::uint64_t firstPlace = 0;
};

struct AggregateInput {
  std::vector<TableRows> tables{};
  std::optional<Expr> filter{};
  /// Set if the tables are stored ones of `datasource`, which later queries will read too.
  CommonIdCache* idCache = nullptr;
  std::string datasource{};
};

/// Takes partial states when an aggregation cannot hold all its groups at once.
class Overflow {
 public:
  virtual ~Overflow() = default;

  /// Whether that is too much for the aggregation to hold. Thread-safe.
  [[nodiscard]] virtual bool isTooMuch(std::size_t bytes) const = 0;
  /// Thread-safe.
  virtual void add(const Table& states) = 0;
  [[nodiscard]] virtual bool empty() const = 0;
};

/// The groups, in tables that are small enough to send and are charged to `output`. But if `overflow` has or
/// gets any states it gets them all, and nothing is returned.
std::vector<Table> aggregate(const Aggregate& spec, const AggregateInput& input, const WorkContext& context,
                             Overflow& overflow, Reservation& output);

}  // namespace henge
