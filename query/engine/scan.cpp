#include "query/engine/scan.hpp"

#include "query/engine/leading_rows.hpp"
#include "query/engine/merge_streams.hpp"
#include "query/expression/batch_charge.hpp"
#include "query/expression/functions.hpp"
#include "query/filter/filter.hpp"

namespace henge {
namespace {

/// The matching rows of one source, a block at a time.
class SourceScan final : public Operator {
 public:
  /// `filter`, if given, stands for the condition.
  SourceScan(const Scan& scan, const SourceTable& source, Condition condition, const WorkContext& context,
             bool backwards, RowFilterPtr filter = nullptr)
      : scan_(scan),
        source_(source),
        condition_(std::move(condition)),
        context_(context),
        backwards_(backwards),
        filter_(std::move(filter)),
        unread_(rowsToScan(source, scan.intervals)),
        rowsLeft_(scan.edgesOnly ? 1 : scan.rowsWanted.value_or(UINT64_MAX)) {
    if (!backwards) {
      std::ranges::reverse(unread_);
    }
  }

  Pulled next() override {
    Buffer<std::uint32_t> rows;
    const auto enough = std::min<std::uint64_t>(rowsLeft_, scan_.inBulk ? kBulkRows : 1);
    while (!unread_.empty() && rows.size() < enough) {
      context_.throwIfStopped();
      if (!filter_) {
        filter_ = condition_.bind(*source_.table);
      }
      auto selection = takeBlock();
      filter_->narrow(selection);
      selection.appendRows(rows);
      if (backwards_) {
        std::reverse(rows.end() - selection.count(), rows.end());
      }
    }
    rows.resize(std::min<std::uint64_t>(rows.size(), rowsLeft_));
    rowsLeft_ -= rows.size();
    if (unread_.empty() || rowsLeft_ == 0) {
      filter_.reset();
    }
    if (rows.empty()) {
      lastRead_ = {};
      return Finished{};
    }
    lastRead_ = read(rows);
    return Rows{lastRead_, source_.origin};
  }

 private:
  static constexpr std::size_t kBulkRows = 16 * std::size_t{kBlockRows};

  Selection takeBlock() {
    auto& range = unread_.back();
    const auto first = (backwards_ ? range.end - 1 : range.begin) / kBlockRows * kBlockRows;
    const Range taken{std::max(range.begin, first), std::min(range.end, first + kBlockRows)};
    range = backwards_ ? Range{range.begin, taken.begin} : Range{taken.end, range.end};
    if (range.size() == 0) {
      unread_.pop_back();
    }
    return Selection::of(taken, source_.table->rows);
  }

  [[nodiscard]] Table read(std::span<const std::uint32_t> rows) const {
    Table wanted{source_.table->rows, scan_.columns ? std::vector<NamedColumn>() : source_.table->columns};
    for (const auto& name : scan_.columns.value_or(std::vector<std::string>())) {
      wanted.set(name, bindExpr(Expr::column(name), *source_.table));
    }
    expression::BatchCharge charge;
    for (auto& [name, column] : wanted.columns) {
      const auto dictionary = column->dictionary();
      column = scan_.inBulk && dictionary && dictionary->size() > rows.size()
                   ? copyRows(*column, rows)
                   : makeColumn(column->take(rows), dictionary);
      charge.add(column->valueCount() * (dictionary ? sizeof(std::uint32_t) : sizeof(double)));
    }
    wanted.rows = rows.size();
    return wanted;
  }

  const Scan& scan_;
  const SourceTable& source_;
  Condition condition_;
  const WorkContext& context_;
  bool backwards_;
  RowFilterPtr filter_;
  /// Holds on to the dictionaries, which the cache may have no room for.
  Table lastRead_;
  /// The next to read is last.
  std::vector<Range> unread_;
  std::uint64_t rowsLeft_;
};

/// One input after another.
class Sequence final : public Operator {
 public:
  explicit Sequence(std::vector<OperatorPtr> inputs) : inputs_(std::move(inputs)) {}

  Pulled next() override {
    for (; current_ < inputs_.size(); inputs_[current_++].reset()) {
      if (auto pulled = inputs_[current_]->next(); !std::holds_alternative<Finished>(pulled)) {
        return pulled;
      }
    }
    return Finished{};
  }

 private:
  std::vector<OperatorPtr> inputs_;
  std::size_t current_ = 0;
};

Interval timesOf(const SourceTable& source) {
  return {timeAt(*source.table, 0),
          timeAt(*source.table, static_cast<std::uint32_t>(source.table->rows - 1)) + 1ms};
}

/// Merges only sources whose times overlap, so that the latest ten rows touch only the latest segments.
std::vector<OperatorPtr> mergeOverlapping(const Scan& scan, Sources sources, const WorkContext& context,
                                          const Condition& condition) {
  std::vector<std::pair<Interval, const SourceTable*>> byTime;
  byTime.reserve(sources.size());
  for (const auto& source : sources) {
    byTime.emplace_back(timesOf(source), &source);
  }
  std::ranges::sort(byTime);
  const bool backwards = scan.order == RowOrder::NewestFirst;
  std::vector<OperatorPtr> merges;
  for (auto next = byTime.begin(); next != byTime.end();) {
    std::vector<const SourceTable*> overlapping;
    for (auto end = next->first.end; next != byTime.end() && next->first.start < end; ++next) {
      end = std::max(end, next->first.end);
      overlapping.push_back(next->second);
    }
    std::ranges::sort(overlapping);
    std::vector<OperatorPtr> scans;
    scans.reserve(overlapping.size());
    for (const auto* source : overlapping) {
      scans.push_back(std::make_unique<SourceScan>(scan, *source, condition, context, backwards));
    }
    merges.push_back(mergeStreams(std::move(scans), scan.order));
  }
  if (backwards) {
    std::ranges::reverse(merges);
  }
  return merges;
}

}  // namespace

std::optional<Interval> extentOf(Sources sources) {
  std::optional<Interval> extent;
  for (const auto& source : sources) {
    for (const auto rows : rowsToScan(source, {kEternity})) {
      extent = hull(extent,
                    Interval{timeAt(*source.table, rows.begin), timeAt(*source.table, rows.end - 1) + 1ms});
    }
  }
  return extent;
}

std::vector<Range> rowsToScan(const SourceTable& source, const Intervals& intervals) {
  std::vector<Range> rows;
  for (const auto& interval : intersect(source.visible, intervals)) {
    if (const auto range = rowsWithin(*source.table, interval); range.size() > 0) {
      rows.push_back(range);
    }
  }
  return rows;
}

OperatorPtr makeScan(const Scan& scan, Sources sources, const WorkContext& context) {
  const Condition condition(scan.filter);
  if (scan.order != RowOrder::Stored) {
    return std::make_unique<Sequence>(mergeOverlapping(scan, sources, context, condition));
  }
  std::vector<OperatorPtr> scans;
  auto leading = leadingRows(scan, sources, condition, context);
  leading.resize(sources.size());
  for (auto filter = leading.begin(); const auto& source : sources) {
    scans.push_back(
        std::make_unique<SourceScan>(scan, source, condition, context, false, std::move(*filter++)));
    if (scan.edgesOnly) {
      scans.push_back(std::make_unique<SourceScan>(scan, source, condition, context, true));
    }
  }
  return std::make_unique<Sequence>(std::move(scans));
}

}  // namespace henge
