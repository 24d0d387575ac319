// A join's right rows in memory, and the questions that left rows ask of them.
#pragma once

#include <map>

#include "query/engine/fan_out.hpp"
#include "query/engine/join_index.hpp"
#include "query/filter/filter.hpp"

namespace henge {

class JoinSide {
 public:
  /// Matches by `keys` rather than by the join's own. `join` and `context` must outlive it.
  JoinSide(const HashJoin& join, std::vector<JoinKey> keys, const Table& right, const WorkContext& context);
  JoinSide(const JoinSide&) = delete;
  JoinSide& operator=(const JoinSide&) = delete;
  ~JoinSide() = default;

  /// What it may take to hold that table.
  static std::size_t bytesFor(const Table& right, std::size_t keys);

  /// With prefixed names, those of equal keys together, and then a row of nulls.
  [[nodiscard]] const Table& rows() const { return rows_; }
  [[nodiscard]] std::uint32_t rowOfNulls() const { return static_cast<std::uint32_t>(rows_.rows - 1); }

  /// For each left row, the places of the rows with its keys.
  [[nodiscard]] std::vector<Range> candidates(const Table& left) const { return index_.matches(left); }
  /// Those that pass the join's condition.
  [[nodiscard]] RowPairs passing(const Table& left, RowPairs pairs) const;
  /// For each left row, 1 if it has a match and else 0.
  [[nodiscard]] Buffer<std::int64_t> marks(const Table& left) const;

 private:
  const HashJoin& join_;
  const WorkContext& context_;
  std::vector<JoinKey> keys_;
  JoinIndex index_;
  Table rows_;
  Condition condition_;
  ColumnNames conditionReads_;
};

/// Finds the left rows that might have a match, if the nulls in either side's keys were known. For each way
/// in which nulls fall, it looks up the other keys. Neither a key that matches null nor the join's condition
/// is ever unknown, so they can correlate a subquery.
class UnknownMatches {
 public:
  /// `join` and `context` must outlive it.
  UnknownMatches(const HashJoin& join, const Table& right, const WorkContext& context);

  /// Turns those rows' marks from 0 to null.
  void markIn(const Table& left, Vector& marks);

 private:
  /// A bit for each key.
  using KeySet = std::uint64_t;

  const JoinSide& sideFor(KeySet rightNulls, KeySet unknown);

  const HashJoin& join_;
  const WorkContext& context_;
  Reservation memory_;
  Table right_;
  std::map<KeySet, Buffer<std::uint32_t>> rightByNulls_;
  std::map<std::pair<KeySet, KeySet>, JoinSide> sides_;
};

}  // namespace henge
