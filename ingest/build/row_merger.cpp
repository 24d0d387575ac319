#include "ingest/build/row_merger.hpp"

#include "query/aggregate/aggregator.hpp"
#include "query/order/concatenate.hpp"
#include "query/order/row_sorter.hpp"
#include "segment/dictionary_order.hpp"

namespace henge {

RowMerger::RowMerger(std::vector<Table> tables, const RollupSpec& rollup)
    : tables_(std::move(tables)), rollup_(rollup), names_(columnNames(tables_)) {
  std::ranges::stable_partition(names_, [&](const auto& name) { return metricNamed(name) == nullptr; });
  std::size_t inputRows = 0;
  for (const auto& table : tables_) {
    inputRows += table.rows;
  }
  RowSorter sorter(inputRows);
  for (const auto& name : names_) {
    if (!sorter.ties().empty() && metricNamed(name) == nullptr) {
      sorter.sortBy(concatenateColumn(tables_, name));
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

const AggregatorSpec* RowMerger::metricNamed(const std::string& name) const {
  const auto metric = std::ranges::find(rollup_.metrics, name, &AggregatorSpec::name);
  return metric == rollup_.metrics.end() ? nullptr : &*metric;
}

ColumnPtr RowMerger::column(const std::string& name) const {
  const auto all = concatenateColumn(tables_, name);
  if (const auto* metric = metricNamed(name); metric != nullptr && !groups_.empty()) {
    const auto accumulator = makeAggregator(*metric)->makeAccumulator(true);
    accumulator->resize(rows());
    accumulator->merge(all->readAll(), all->dictionary(), groups_);
    return accumulator->stored(sequence(rows()));
  }
  auto values = all->take(firstRows_);
  auto dictionary = isNumeric(values.type) ? nullptr : sortDictionary(all->dictionary(), values.ids);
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
