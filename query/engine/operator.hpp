// Running operators. Each pulls rows from its input and never waits: where rows have yet to arrive from
// another node it says so, and is asked again later. Not thread-safe.
#pragma once

#include <memory>
#include <variant>

#include "base/work_context.hpp"
#include "query/engine/plan.hpp"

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
  Table table;
  /// Rows outside these have been replaced.
  Intervals visible{kEternity};
  std::uint32_t origin = 0;
};

/// What the operators of one plan share on one node.
struct QueryState {
  WorkContext context;
  /// In order of origin.
  std::vector<SourceTable> sources{};
  CommonIdCache* idCache = nullptr;
  /// From the first visible row of all sources to just past the last, whatever the filter and intervals.
  /// Known once the scan or exchange has given its first rows or has finished.
  std::optional<Interval> extent{};
};

/// An operator that needs all of its input before it can give a row.
class BlockingOperator : public Operator {
 public:
  /// `input` may be null.
  BlockingOperator(OperatorPtr input, const WorkContext& context, std::string_view purpose)
      : input_(std::move(input)), memory_(context.memory, purpose) {}

  Pulled next() final;

 protected:
  Reservation& memory() { return memory_; }

 private:
  virtual void consume(Table table) = 0;
  virtual std::vector<Table> produce() = 0;

  OperatorPtr input_;
  Reservation memory_;
  std::optional<std::vector<Table>> output_;
  std::size_t given_ = 0;
};

/// Those rows, which are consecutive.
Table sliceTable(const Table& table, std::size_t first, std::size_t count);

}  // namespace henge
