#include "storage/schema.hpp"

#include "query/aggregators/registry.hpp"
#include "query/expression/cast.hpp"
#include "segment/table.hpp"

namespace henge {
namespace {

bool haveSameColumns(const SegmentEntry& left, const SegmentEntry& right) {
  const auto sameColumn = [](const auto& one, const auto& other) {
    return one.first == other.first && one.second.type == other.second.type;
  };
  return std::ranges::equal(left.columns, right.columns, sameColumn) &&
         std::ranges::equal(left.rollup.metrics, right.rollup.metrics, {}, &AggregatorSpec::function,
                            &AggregatorSpec::function);
}

}  // namespace

SchemaColumn describeColumn(const std::string& name, ValueType type, const RollupSpec& rollup) {
  const auto* metric = rollup.findMetric(name);
  return {name, type, metric != nullptr && type == ValueType::State ? storedTypeName(*metric) : "",
          metric != nullptr};
}

SchemaMerger::SchemaMerger() {
  add(SchemaColumn{std::string(kTimeColumn), ValueType::Long});
}

void SchemaMerger::add(const SchemaColumn& column) {
  const auto [place, isNew] = places_.try_emplace(column.name, columns_.size());
  if (isNew) {
    columns_.push_back(column);
    return;
  }
  auto& known = columns_[place->second];
  known.isMixed = known.isMixed || column.isMixed || known.type != column.type;
  if (known.type != ValueType::State && column.type != ValueType::State) {
    known.type = commonType(known.type, column.type);
  }
}

void SchemaMerger::add(const Schema& schema) {
  for (const auto& column : schema) {
    add(column);
  }
}

Schemas schemasOf(const Catalog& catalog) {
  std::vector<const SegmentEntry*> segments;
  segments.reserve(catalog.segments.size());
  for (const auto& [id, segment] : catalog.segments) {
    segments.push_back(&segment);
  }
  std::ranges::stable_sort(segments, std::greater(),
                           [](const SegmentEntry* segment) { return segment->interval.start; });

  std::map<std::string_view, std::pair<SchemaMerger, const SegmentEntry*>> merged;
  for (const auto* segment : segments) {
    auto& [merger, previous] = merged[segment->datasource];
    // Nearly all are like their neighbour.
    if (previous == nullptr || !haveSameColumns(*previous, *segment)) {
      for (const auto& [name, shape] : segment->columns) {
        merger.add(describeColumn(name, shape.type, segment->rollup));
      }
    }
    previous = segment;
  }
  Schemas schemas;
  for (const auto& [datasource, progress] : merged) {
    schemas.emplace(datasource, progress.first.schema());
  }
  return schemas;
}

}  // namespace henge
