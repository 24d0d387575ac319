// Running operators. Each pulls rows from its input and never waits: where rows have yet to arrive from
// another node it says so, and is asked again later. Not thread-safe.
#pragma once

#include <memory>
#include <variant>

#include "query/plan/plan.hpp"
#include "query/shared_table.hpp"
#include "query/spill/spill_space.hpp"

namespace henge {

/// At least one row.
struct Rows {
  Table table;
  /// For scanned rows, the place of their segment among all those of the query.
  std::uint32_t origin = 0;
};
HENGE_FIELDS(Rows, table, origin)

struct Starved {};
struct Finished {};

using Pulled = std::variant<Rows, Starved, Finished>;

class Operator {
 public:
  virtual ~Operator() = default;

  /// Once it has said Finished, it keeps saying so.
  virtual Pulled next() = 0;
};

using OperatorPtr = std::unique_ptr<Operator>;

/// A segment, or a chunk of live rows.
struct SourceTable {
  /// Sorted by time.
  SharedTable table;
  /// Rows outside these have been replaced.
  Intervals visible{kEternity};
  std::uint32_t origin = 0;
  std::shared_ptr<const SegmentDescription> description = std::make_shared<SegmentDescription>();
};

/// In order of origin.
using Sources = std::span<const SourceTable>;

class CommonIdCache;

/// What the operators of one query share on one node. A subquery, a join's right side and each input of a
/// union has its own.
struct QueryState {
  WorkContext context;
  SpillSpace spill;
  CommonIdCache* idCache = nullptr;
  /// From the first visible row of all sources to just past the last, whatever the filter and intervals.
  /// Known once an aggregation of them has given its first rows or has finished.
  std::optional<Interval> extent{};
};

/// Operators with a state of their own.
struct Branch {
  OperatorPtr root;
  const QueryState* state = nullptr;
};

/// An operator that needs all of its input before it can give a row.
class BlockingOperator : public Operator {
 public:
  /// `input` may be null.
  BlockingOperator(OperatorPtr input, const WorkContext& context, std::string_view purpose)
      : input_(std::move(input)), context_(context), memory_(context.memory, purpose) {}

  Pulled next() final;

 protected:
  Reservation& memory() { return memory_; }

 private:
  virtual void consume(Rows rows) = 0;
  /// The next tables, perhaps none; or null at the end. Those of the last call have all been given.
  virtual std::optional<std::vector<Table>> produce() = 0;

  OperatorPtr input_;
  const WorkContext& context_;
  Reservation memory_;
  std::optional<std::vector<Table>> output_{std::in_place};
  std::size_t given_ = 0;
};

/// Those rows, which are consecutive.
Table sliceTable(const Table& table, std::size_t first, std::size_t count);

}  // namespace henge
