#include "ingest/build/part_store.hpp"

#include "ingest/build/segment_builder.hpp"

namespace henge {

struct PartStore::State {
  const DataSchema& schema;
  const Tuning& tuning;
  const IngestContext& context;
  std::mutex mutex{};
  std::multimap<std::uint64_t, Part> parts{};
  std::uint64_t bytesInMemory = 0;
};

PartStore::PartStore(const DataSchema& schema, const Tuning& tuning, const IngestContext& context)
    : state_(new State{schema, tuning, context}) {}

PartStore::~PartStore() = default;

void PartStore::add(std::uint64_t place, Table table) {
  const auto& context = state_->context;
  auto part = makePart({std::move(table)}, state_->schema.rollup, context.work.memory);
  const std::scoped_lock lock(state_->mutex);
  if ((state_->bytesInMemory += part.decodedBytes) > context.memoryShare()) {
    persistParts({&part, 1}, context);
  }
  state_->parts.emplace(place, std::move(part));
}

std::vector<SegmentEntry> PartStore::build(Version version) {
  std::vector<Part> parts;
  for (auto& [place, part] : state_->parts) {
    parts.push_back(std::move(part));
  }
  SegmentNumbering numbering{version};
  return buildSegments(parts, state_->schema, state_->tuning, numbering, state_->context);
}

}  // namespace henge
