// The contract of an aggregator, which serves queries, rollup, spilling, caches and the network alike.
#pragma once

#include <memory>

#include "query/aggregate/aggregate_spec.hpp"
#include "segment/table.hpp"

namespace henge {

/// For each value of a batch, the number of its group.
using GroupNumbers = std::span<const std::uint32_t>;

struct AggregatorBatch {
  /// Empty if the aggregator has no input. Never multi-value: a row's values come as rows of their own.
  Vector values{};
  DictionaryPtr dictionary{};
  // Only for an aggregator that reads order: each value's time, and its row's place among all of the query.
  Vector times{};
  Buffer<std::uint64_t> places{};

  /// Those values, with the times and places of those rows.
  [[nodiscard]] AggregatorBatch take(std::span<const std::uint32_t> picked,
                                     std::span<const std::uint32_t> rows) const;
};

/// One aggregator's states for many groups. Not thread-safe.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  virtual void resize(std::size_t groups) = 0;
  /// What it holds beyond the aggregator's bytesPerGroup. Asked after every batch.
  [[nodiscard]] virtual std::size_t heapBytes() const { return 0; }

  virtual void add(const AggregatorBatch& batch, GroupNumbers groups) = 0;
  virtual void addToOne(const AggregatorBatch& batch, std::size_t count, std::uint32_t group) {
    add(batch, Buffer<std::uint32_t>(count, group));
  }

  /// Takes rows of what states() or stored() gave, here or on another node: one row for each of `groups`.
  virtual void merge(const Vector& states, const DictionaryPtr& dictionary, GroupNumbers groups) = 0;
  /// `other` is of the same aggregator, and has seen the same query's rows.
  virtual void mergeFrom(const Accumulator& other, GroupNumbers otherGroups, GroupNumbers groups) {
    const auto taken = other.states(otherGroups);
    merge(taken->readAll(), taken->dictionary(), groups);
  }

  [[nodiscard]] virtual ColumnPtr states(GroupNumbers groups) const = 0;
  [[nodiscard]] virtual ColumnPtr results(GroupNumbers groups) const { return states(groups); }
  /// What a segment keeps of a metric.
  [[nodiscard]] virtual ColumnPtr stored(GroupNumbers groups) const { return states(groups); }
};

/// A function with its options. Immutable, so safe to share between threads.
class Aggregator {
 public:
  struct Traits {
    std::size_t bytesPerGroup = 0;
    /// Promises that threads may share an accumulator while they touch different groups.
    bool isFixedSize = false;
    /// Its result is how many rows were added, which also tells whether a group has had any.
    bool countsRows = false;
    /// Whether states are large, and the same whatever the order of their rows.
    bool takesBacklog = false;
    bool readsOrder = false;
    /// Whether text should come with ids of one dictionary for all the tables that an accumulator sees.
    bool wantsCommonIds = false;
  };

  explicit Aggregator(Traits traits) : traits_(traits) {}
  virtual ~Aggregator() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }

  /// One table's input, as add() wants it. Throws InvalidInput for a type that the function cannot take.
  [[nodiscard]] virtual ColumnPtr bindInput(ColumnPtr input) const { return input; }
  /// The same, given a column for each of fieldsOf(spec). There is at least one.
  [[nodiscard]] virtual ColumnPtr bindFields(std::span<const ColumnPtr> fields) const {
    return bindInput(fields[0]);
  }

  /// Passing false promises that every group that is read has had a value, which saves keeping track.
  [[nodiscard]] virtual std::unique_ptr<Accumulator> makeAccumulator(bool groupsMayStayEmpty) const = 0;

 private:
  Traits traits_;
};

using AggregatorPtr = std::shared_ptr<const Aggregator>;

/// An input that calls this is a list of fields, such as cardinality reads.
inline constexpr std::string_view kFieldList = "__fields";

inline std::span<const Expr> fieldsOf(const AggregatorSpec& spec) {
  if (!spec.input) {
    return {};
  }
  const bool isList = spec.input->isCallOf(kFieldList);
  return isList ? std::span(spec.input->arguments) : std::span(&*spec.input, 1);
}

/// From the registry in query/aggregators/. Throws InvalidInput.
AggregatorPtr makeAggregator(const AggregatorSpec& spec);

/// Whether any of its results depends on the order of its rows.
bool readsOrder(const Aggregate& aggregate);

/// The times of an aggregator that reads order. Throws InvalidInput.
ColumnPtr bindTimes(const Expr& time, const Table& table);

}  // namespace henge
