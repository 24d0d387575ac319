#include "query/engine/scan.hpp"

#include "query/engine/merge_streams.hpp"
#include "query/expression/functions.hpp"
#include "query/filter/filter.hpp"

namespace henge {
namespace {

/// The matching rows of one source, a block at a time.
class SourceScan final : public Operator {
 public:
  SourceScan(const Scan& scan, const SourceTable& source, Condition condition, const WorkContext& context,
             bool backwards)
      : scan_(scan),
        source_(source),
        condition_(std::move(condition)),
        context_(context),
        backwards_(backwards),
        unread_(rowsToScan(source, scan.intervals).ranges),
        rowsLeft_(scan.edgesOnly ? 1 : scan.rowsWanted.value_or(UINT64_MAX)) {
    if (!backwards) {
      std::ranges::reverse(unread_);
    }
  }

  Pulled next() override {
    while (!unread_.empty() && rowsLeft_ > 0) {
      context_.throwIfStopped();
      if (!filter_) {
        filter_ = condition_.bind(source_.table);
      }
      auto selection = takeBlock();
      filter_->narrow(selection);
      if (!selection.empty()) {
        return Rows{read(selection), source_.origin};
      }
    }
    filter_.reset();
    return Finished{};
  }

 private:
  Selection takeBlock() {
    auto& range = unread_.back();
    Selection selection((backwards_ ? range.end - 1 : range.begin) / kBlockRows, source_.table.rows);
    const auto first = selection.firstRow();
    const Range taken{std::max(range.begin, first), std::min(range.end, first + kBlockRows)};
    selection.keep(RowMask::of({taken.begin - first, taken.end - first}));
    range = backwards_ ? Range{range.begin, taken.begin} : Range{taken.end, range.end};
    if (range.size() == 0) {
      unread_.pop_back();
    }
    return selection;
  }

  Table read(const Selection& selection) {
    Buffer<std::uint32_t> rows;
    selection.appendRows(rows);
    if (backwards_) {
      std::ranges::reverse(rows);
    }
    rows.resize(std::min<std::uint64_t>(rows.size(), rowsLeft_));
    rowsLeft_ -= rows.size();
    if (scan_.columns.empty()) {
      return source_.table.take(rows);
    }
    Table wanted{source_.table.rows};
    for (const auto& name : scan_.columns) {
      wanted.set(name, bindExpr(Expr::column(name), source_.table));
    }
    return wanted.take(rows);
  }

  const Scan& scan_;
  const SourceTable& source_;
  Condition condition_;
  const WorkContext& context_;
  bool backwards_;
  RowFilterPtr filter_;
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
  return {timeAt(source.table, 0),
          timeAt(source.table, static_cast<std::uint32_t>(source.table.rows - 1)) + 1ms};
}

/// Merges only sources whose times overlap, so that the latest ten rows touch only the latest segments.
std::vector<OperatorPtr> mergeOverlapping(const Scan& scan, const QueryState& state,
                                          const Condition& condition) {
  std::vector<std::pair<Interval, const SourceTable*>> sources;
  sources.reserve(state.sources.size());
  for (const auto& source : state.sources) {
    sources.emplace_back(timesOf(source), &source);
  }
  std::ranges::sort(sources);
  const bool backwards = scan.order == RowOrder::NewestFirst;
  std::vector<OperatorPtr> merges;
  for (auto next = sources.begin(); next != sources.end();) {
    std::vector<const SourceTable*> overlapping;
    for (auto end = next->first.end; next != sources.end() && next->first.start < end; ++next) {
      end = std::max(end, next->first.end);
      overlapping.push_back(next->second);
    }
    std::ranges::sort(overlapping);
    std::vector<OperatorPtr> scans;
    scans.reserve(overlapping.size());
    for (const auto* source : overlapping) {
      scans.push_back(std::make_unique<SourceScan>(scan, *source, condition, state.context, backwards));
    }
    merges.push_back(mergeStreams(std::move(scans), scan.order));
  }
  if (backwards) {
    std::ranges::reverse(merges);
  }
  return merges;
}

}  // namespace

std::optional<Interval> extentOf(const std::vector<SourceTable>& sources) {
  std::optional<Interval> extent;
  for (const auto& source : sources) {
    for (const auto rows : rowsToScan(source, {kEternity}).ranges) {
      extent =
          hull(extent, Interval{timeAt(source.table, rows.begin), timeAt(source.table, rows.end - 1) + 1ms});
    }
  }
  return extent;
}

TableRows rowsToScan(const SourceTable& source, const Intervals& intervals) {
  TableRows rows{source.table, {}};
  for (const auto& interval : intersect(source.visible, intervals)) {
    if (const auto range = rowsWithin(source.table, interval); range.size() > 0) {
      rows.ranges.push_back(range);
    }
  }
  return rows;
}

OperatorPtr makeScan(const Scan& scan, QueryState& state) {
  const Condition condition(scan.filter);
  if (scan.order != RowOrder::Stored) {
    return std::make_unique<Sequence>(mergeOverlapping(scan, state, condition));
  }
  std::vector<OperatorPtr> scans;
  for (const auto& source : state.sources) {
    scans.push_back(std::make_unique<SourceScan>(scan, source, condition, state.context, false));
    if (scan.edgesOnly) {
      scans.push_back(std::make_unique<SourceScan>(scan, source, condition, state.context, true));
    }
  }
  return std::make_unique<Sequence>(std::move(scans));
}

}  // namespace henge
