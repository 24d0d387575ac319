#include "ingest/build/row_merger.hpp"

#include "query/aggregators/registry.hpp"
#include "query/aggregators/row_metric.hpp"
#include "query/order/concatenate.hpp"
#include "query/order/row_sorter.hpp"
#include "segment/dictionary_order.hpp"

namespace henge {
namespace {

/// A table from before a change of schema may hold plain values under the metric's name, or another type of
/// number. Those are aggregated, each row by itself.
ColumnPtr concatenateMetric(std::vector<Table> tables, const AggregatorSpec& metric) {
  const auto storedType = storedTypeOf(metric);
  for (auto& table : tables) {
    if (const auto column = table.find(metric.name); column && column->type() != storedType) {
      RowMetric converted(metric.input ? metric : combinerOf(metric), table.find(kTimeColumn));
      converted.add({&column, 1}, sequence(table.rows));
      table.set(metric.name, converted.stored());
    }
  }
  return concatenateColumn(tables, metric.name);
}

}  // namespace

RowMerger::RowMerger(std::vector<Table> tables, const RollupSpec& rollup, Order order)
    : tables_(std::move(tables)), rollup_(rollup), order_(order), names_(columnNames(tables_)) {
  std::ranges::stable_partition(names_,
                                [&](const auto& name) { return rollup_.findMetric(name) == nullptr; });
  std::size_t inputRows = 0;
  for (const auto& table : tables_) {
    inputRows += table.rows;
  }
  RowSorter sorter(inputRows);
  for (const auto& name : names_) {
    const bool isKey =
        order == Order::Whole || rollup_.enabled ? rollup_.findMetric(name) == nullptr : name == kTimeColumn;
    if (isKey && !sorter.ties().empty()) {
      sorter.sortBy(keys_[name] = concatenateColumn(tables_, name));
    }
  }
  if (rollup_.enabled && !sorter.ties().empty()) {
    groupRows(sorter.takeOrder(), sorter.ties());
  } else {
    firstRows_ = sorter.takeOrder();
  }
}

void RowMerger::groupRows(const Buffer<std::uint32_t>& order, const std::vector<Range>& ties) {
  groups_.resize(order.size());
  auto tie = ties.begin();
  for (std::uint32_t place = 0; place < order.size(); ++place) {
    if (tie != ties.end() && place == tie->end) {
      ++tie;
    }
    if (tie == ties.end() || place <= tie->begin) {
      firstRows_.push_back(order[place]);
    }
    groups_[order[place]] = static_cast<std::uint32_t>(firstRows_.size() - 1);
  }
}

ColumnPtr RowMerger::column(const std::string& name) const {
  const auto* metric = rollup_.findMetric(name);
  auto all = keys_.contains(name) ? keys_.at(name) : nullptr;
  if (!all && metric == nullptr && order_ == Order::ByTime && tables_.size() == 1) {
    all = tables_[0].find(name);
  }
  if (!all) {
    all = metric == nullptr ? concatenateColumn(tables_, name) : concatenateMetric(tables_, *metric);
  }
  const bool rollsUp = metric != nullptr && !groups_.empty() && !isOnlyNullText(*all);
  if (rollsUp) {
    const auto accumulator = makeAggregator(*metric)->makeAccumulator(true);
    accumulator->resize(rows());
    accumulator->merge(all->readAll(), all->dictionary(), groups_);
    all = accumulator->stored(sequence(rows()));
    if (isNumeric(all->type())) {
      return all;
    }
  }
  auto values = rollsUp ? all->readAll() : all->take(firstRows_);
  const auto tidy = order_ == Order::Whole ? sortDictionary : trimDictionary;
  auto dictionary = isNumeric(values.type) ? nullptr : tidy(all->dictionary(), values.ids);
  return makeColumn(std::move(values), std::move(dictionary));
}

Table RowMerger::table() const {
  Table merged{rows()};
  for (const auto& name : names_) {
    merged.columns.push_back({name, column(name)});
  }
  return merged;
}

}  // namespace henge
