#include "query/aggregators/row_metric.hpp"

namespace henge {
namespace {

/// Gives each value a row of its own. Leaves out null text, as Druid's stringFirst and stringLast do when
/// they ingest; no other function minds.
void splitIntoValues(Vector& values, Buffer<std::uint32_t>& rows) {
  Buffer<std::uint32_t> kept;
  Buffer<std::uint32_t> rowOfValue;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (auto value = values.rowStart(row); value < values.rowStart(row + 1); ++value) {
      if (isNumeric(values.type) || !values.isNullAt(value)) {
        kept.push_back(value);
        rowOfValue.push_back(rows[row]);
      }
    }
  }
  values = values.takeValues(kept);
  rows = std::move(rowOfValue);
}

}  // namespace

RowMetric::RowMetric(const AggregatorSpec& metric, ColumnPtr times)
    : aggregator_(makeAggregator(metric)),
      accumulator_(aggregator_->makeAccumulator(true)),
      times_(std::move(times)) {
  accumulator_->resize(times_->rows());
}

void RowMetric::add(std::span<const ColumnPtr> fields, GroupNumbers rows) {
  const auto input = fields.empty() ? nullptr : aggregator_->bindFields(fields);
  Buffer<std::uint32_t> groups;
  for (std::uint32_t block = 0; block < blocksFor(rows.size()); ++block) {
    const Selection selection(block, rows.size());
    const auto ofBlock = rows.subspan(selection.firstRow(), selection.count());
    groups.assign(ofBlock.begin(), ofBlock.end());
    auto batch = input ? AggregatorBatch{input->read(selection), input->dictionary()} : AggregatorBatch();
    if (batch.values.isMultiValue() || batch.values.type == ValueType::String) {
      splitIntoValues(batch.values, groups);
    }
    if (aggregator_->traits().readsOrder) {
      batch.times = times_->take(groups);
      batch.places.assign(groups.size(), 0);
    }
    accumulator_->add(batch, groups);
  }
}

}  // namespace henge
