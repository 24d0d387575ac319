#include "query/engine/join_side.hpp"

#include "query/expression/functions.hpp"
#include "query/order/concatenate.hpp"
#include "query/order/held_bytes.hpp"

namespace henge {
namespace {

constexpr std::size_t kPairsTestedAtOnce = 16 * std::size_t{kBlockRows};
constexpr std::size_t kMostUnknownKeys = 64;

/// Those rows, by which of their keys are null and thus unknown. `exprOf` reads a key on their side.
template <class ExprOf>
std::map<std::uint64_t, Buffer<std::uint32_t>> byNullKeys(const Table& table,
                                                          std::span<const std::uint32_t> rows,
                                                          std::span<const JoinKey> keys, ExprOf exprOf) {
  Buffer<std::uint64_t> nulls(rows.size(), 0);
  for (std::size_t key = 0; key < keys.size(); ++key) {
    const auto column = bindExpr(exprOf(keys[key]), table);
    if (column->shape().nullable && !keys[key].matchesNull) {
      const auto values = column->take(rows);
      for (std::size_t at = 0; at < rows.size(); ++at) {
        nulls[at] |= std::uint64_t{values.isNullAt(at)} << key;
      }
    }
  }
  std::map<std::uint64_t, Buffer<std::uint32_t>> groups;
  auto group = groups.end();
  for (std::size_t at = 0; at < rows.size(); ++at) {
    group = at > 0 && nulls[at] == nulls[at - 1] ? group : groups.try_emplace(nulls[at]).first;
    group->second.push_back(rows[at]);
  }
  return groups;
}

}  // namespace

JoinSide::JoinSide(const HashJoin& join, std::vector<JoinKey> keys, const Table& right,
                   const WorkContext& context)
    : join_(join),
      context_(context),
      keys_(std::move(keys)),
      index_(keys_, right),
      rows_(concatenate(std::array{right.take(index_.rows()), Table{1}})),
      condition_(join.condition) {
  for (auto& column : rows_.columns) {
    column.name.insert(0, join.rightPrefix);
  }
  if (join.condition) {
    addColumnsOf(*join.condition, conditionReads_);
  }
}

std::size_t JoinSide::bytesFor(const Table& right, std::size_t keys) {
  return (2 * right.decodedBytes()) + bytesOfWidth(right) +
         (right.rows * (keys + 1) * JoinIndex::kBytesPerKey);
}

RowPairs JoinSide::passing(const Table& left, RowPairs pairs) const {
  if (!join_.condition || pairs.rows.empty()) {
    return pairs;
  }
  Table paired{pairs.rows.size()};
  for (const auto& name : conditionReads_) {
    const bool isRight = name.starts_with(join_.rightPrefix);
    if (const auto column = (isRight ? rows_ : left).find(name)) {
      paired.set(name, makeColumn(column->take(isRight ? pairs.partners : pairs.rows), column->dictionary()));
    }
  }
  const auto passed = condition_.bind(paired)->passingRows(paired.rows);
  return {gather(pairs.rows, passed), gather(pairs.partners, passed)};
}

Buffer<std::int64_t> JoinSide::marks(const Table& left) const {
  auto untried = candidates(left);
  Buffer<std::int64_t> marks(left.rows, 0);
  if (!join_.condition) {
    std::ranges::transform(untried, marks.begin(), [](Range range) { return range.size() > 0 ? 1 : 0; });
    return marks;
  }
  // A few candidates of each row at a time, since the first that passes settles it.
  auto open = sequence(left.rows);
  while (true) {
    std::erase_if(open, [&](auto row) { return marks[row] != 0 || untried[row].size() == 0; });
    if (open.empty()) {
      return marks;
    }
    context_.throwIfStopped();
    const auto share = std::max<std::size_t>(1, kPairsTestedAtOnce / open.size());
    RowPairs pairs;
    for (const auto row : open) {
      for (auto count = std::min<std::size_t>(share, untried[row].size()); count > 0; --count) {
        pairs.add(row, untried[row].begin++);
      }
    }
    for (const auto row : passing(left, std::move(pairs)).rows) {
      marks[row] = 1;
    }
  }
}

UnknownMatches::UnknownMatches(const HashJoin& join, const Table& right, const WorkContext& context)
    : join_(join),
      context_(context),
      memory_(context.memory, "The subquery of IN", right.decodedBytes() + (right.rows * sizeof(KeySet))),
      right_(right) {
  if (join.keys.size() > kMostUnknownKeys) {
    fail(ErrorKind::InvalidInput, "IN may compare at most {} columns", kMostUnknownKeys);
  }
  rightByNulls_ = byNullKeys(right, sequence(right.rows), join.keys,
                             [](const JoinKey& key) { return Expr::column(key.right); });
}

void UnknownMatches::markIn(const Table& left, Vector& marks) {
  Buffer<std::uint32_t> unmatched;
  for (std::uint32_t row = 0; row < left.rows; ++row) {
    if (marks.longs[row] == 0) {
      unmatched.push_back(row);
    }
  }
  marks.nulls.assign(left.rows, 0);
  const auto leftKey = [](const JoinKey& key) { return key.left; };
  for (const auto& [leftNulls, rows] : byNullKeys(left, unmatched, join_.keys, leftKey)) {
    std::optional<Table> asking;
    for (const auto& [rightNulls, rightRows] : rightByNulls_) {
      if ((leftNulls | rightNulls) == 0) {
        continue;
      }
      context_.throwIfStopped();
      if (!asking) {
        asking = left.take(rows);
      }
      const auto possible = sideFor(rightNulls, leftNulls | rightNulls).marks(*asking);
      for (std::size_t at = 0; at < rows.size(); ++at) {
        marks.nulls[rows[at]] |= possible[at];
      }
    }
  }
}

const JoinSide& UnknownMatches::sideFor(KeySet rightNulls, KeySet unknown) {
  if (const auto found = sides_.find({rightNulls, unknown}); found != sides_.end()) {
    return found->second;
  }
  std::vector<JoinKey> known;
  for (std::size_t key = 0; key < join_.keys.size(); ++key) {
    if (((unknown >> key) & 1U) == 0) {
      known.push_back(join_.keys[key]);
    }
  }
  const std::span<const std::uint32_t> rows = rightByNulls_.at(rightNulls);
  // With nothing left to tell them apart, one row stands for all.
  const auto table = right_.take(known.empty() && !join_.condition ? rows.first(1) : rows);
  memory_.grow(JoinSide::bytesFor(table, known.size()));
  return sides_.try_emplace({rightNulls, unknown}, join_, std::move(known), table, context_).first->second;
}

}  // namespace henge
