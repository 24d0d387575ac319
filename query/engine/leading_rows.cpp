#include "query/engine/leading_rows.hpp"

#include <map>
#include <ranges>

#include "query/engine/scan.hpp"

namespace henge {
namespace {

/// A leaderboard is not charged to the memory limit.
constexpr std::uint64_t kMostLeaders = 100'000;

/// Through steps that keep all rows, and pass the column on as it is.
void handDown(Leaders leaders, Plan& plan) {
  if (auto* scan = plan.as<Scan>()) {
    if (scan->order == RowOrder::Stored && !scan->rowsWanted && !scan->edgesOnly) {
      scan->leaders = std::move(leaders);
    }
  } else if (auto* aggregate = plan.as<Aggregate>()) {
    if (aggregate->phase != Aggregate::Phase::Partial) {
      aggregate->leaders = std::move(leaders);
    }
  } else if (const auto* compute = plan.as<Compute>()) {
    for (const auto& [name, expr] : std::views::reverse(compute->columns)) {
      if (name == leaders.column && expr.kind != Expr::Kind::Column) {
        return;
      }
      leaders.column = name == leaders.column ? expr.name : leaders.column;
    }
    handDown(std::move(leaders), plan.inputs[0]);
  } else if (const auto* project = plan.as<Project>();
             project != nullptr && std::ranges::count(project->columns, leaders.column) > 0) {
    handDown(std::move(leaders), plan.inputs[0]);
  }
}

class ListedRows final : public RowFilter {
 public:
  RowMask& rowsOf(std::uint32_t block) { return blocks_[block]; }

  void narrow(Selection& selection) const override {
    const auto found = blocks_.find(selection.block());
    selection.keep(found == blocks_.end() ? RowMask() : found->second);
  }

 private:
  std::map<std::uint32_t, RowMask> blocks_;
};

/// Reads sources, and blocks within each, in the order of the best key that they may hold. It stops at the
/// first that cannot hold a leader.
template <class T>
class LeaderSearch {
 public:
  LeaderSearch(const Scan& scan, const Leaders& leaders, const Condition& condition,
               const WorkContext& context)
      : scan_(scan), leaders_(leaders), condition_(condition), context_(context), board_(leaders) {}

  std::vector<RowFilterPtr> run(Sources sources) {
    std::vector<std::vector<Piece>> pieces;
    std::vector<std::size_t> order;
    for (const auto& source : sources) {
      if (!pieces.emplace_back(piecesOf(source)).empty()) {
        order.push_back(pieces.size() - 1);
      }
    }
    std::ranges::sort(order, precedes(), [&](std::size_t at) { return pieces[at][0].best; });
    std::vector<RowFilterPtr> found(sources.size());
    std::ranges::generate(found, [] { return constantFilter(false); });
    for (const auto at : order) {
      if (board_.admits(pieces[at][0].best)) {
        found[at] = search(*sources[at].table, pieces[at]);
      }
    }
    return found;
  }

 private:
  /// Rows of one block.
  struct Piece {
    T best;
    Range rows;
  };

  [[nodiscard]] auto precedes() const {
    return [this](T left, T right) { return board_.precedes(left, right); };
  }

  [[nodiscard]] T bestIn(const Column& keys, std::uint32_t block) const {
    using Limits = std::numeric_limits<T>;
    const Bounds<T> anything{Limits::has_infinity ? -Limits::infinity() : Limits::min(),
                             Limits::has_infinity ? Limits::infinity() : Limits::max()};
    const bool nullMayLead = keys.shape().nullable && !leaders_.nullsLast;
    const auto bounds = nullMayLead ? anything : keys.boundsOf<T>(block).value_or(anything);
    return leaders_.descending ? bounds.most : bounds.least;
  }

  /// The best first.
  [[nodiscard]] std::vector<Piece> piecesOf(const SourceTable& source) const {
    const auto keys = source.table->find(leaders_.column);
    std::vector<Piece> pieces;
    for (const auto range : rowsToScan(source, scan_.intervals)) {
      for (const auto rows : cutRange(range, kBlockRows)) {
        pieces.push_back({bestIn(*keys, rows.begin / kBlockRows), rows});
      }
    }
    std::ranges::sort(pieces, precedes(), &Piece::best);
    return pieces;
  }

  RowFilterPtr search(const Table& table, std::span<const Piece> pieces) {
    const auto filter = condition_.bind(table);
    const auto column = table.find(leaders_.column);
    auto found = std::make_unique<ListedRows>();
    for (auto piece = pieces.begin(); piece != pieces.end() && board_.admits(piece->best); ++piece) {
      context_.throwIfStopped();
      auto selection = Selection::of(piece->rows, table.rows);
      filter->narrow(selection);
      if (selection.empty()) {
        continue;
      }
      const auto keys = column->read(selection);
      auto& admitted = found->rowsOf(selection.block());
      std::size_t at = 0;
      selection.mask().forEach([&](std::uint32_t row) {
        admitted.set(row, keys.isNullAt(at) ? board_.admitsNull() : board_.offer(valuesOf<T>(keys)[at]));
        ++at;
      });
    }
    return found;
  }

  const Scan& scan_;
  const Leaders& leaders_;
  const Condition& condition_;
  const WorkContext& context_;
  Leaderboard<T> board_;
};

}  // namespace

void noteLeaders(Plan& plan) {
  std::ranges::for_each(plan.inputs, noteLeaders);
  const auto* sort = plan.as<Sort>();
  const auto count = sort != nullptr && !sort->limitsEachBucket ? sort->limit.value_or(0) : 0;
  if (count == 0 || count > kMostLeaders || sort->keys.empty()) {
    return;
  }
  const auto& [column, order] = sort->keys[0];
  if (order.ordering == Ordering::Natural || order.ordering == Ordering::Numeric) {
    handDown({column, order.descending, order.putsNullsLast(), count}, plan.inputs.at(0));
  }
}

std::vector<RowFilterPtr> leadingRows(const Scan& scan, Sources sources, const Condition& condition,
                                      const WorkContext& context) {
  if (!scan.leaders || sources.empty()) {
    return {};
  }
  const auto& leaders = *scan.leaders;
  const auto allAre = [&](ValueType type) {
    return std::ranges::all_of(sources, [&](const SourceTable& source) {
      const auto keys = source.table->find(leaders.column);
      return keys && keys->type() == type && !keys->shape().multiValue;
    });
  };
  if (allAre(ValueType::Long)) {
    return LeaderSearch<std::int64_t>(scan, leaders, condition, context).run(sources);
  }
  if (allAre(ValueType::Double) || allAre(ValueType::Float)) {
    return LeaderSearch<double>(scan, leaders, condition, context).run(sources);
  }
  return {};
}

}  // namespace henge
