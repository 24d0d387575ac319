#include "ingest/supervisor/outline.hpp"

#include <charconv>

#include "base/json_time.hpp"
#include "ingest/spec/specs.hpp"

namespace henge {
namespace {

/// Druid takes each of these fields under two names.
JsonField eitherField(const JsonField& parent, std::string_view key, std::string_view otherKey) {
  return parent[parent[key].present() || !parent[otherKey].present() ? key : otherKey];
}

Offset readOffset(const JsonField& field) {
  const auto offset = field.integer(0);
  // Whatever is larger has been read as this.
  if (offset == INT64_MAX) {
    field.reject("is too large for an offset");
  }
  return {offset};
}

}  // namespace

StreamOutline::StreamOutline(const SupervisorEntry& supervisor)
    : name_("/v1/post/" + supervisor.stream.datasource), groups_(supervisor.groups) {
  const JsonDocument document(supervisor.spec);
  const auto root = document.root();
  const auto io = bodyOfSpec(root)["ioConfig"];
  taskDuration_ = readDurationOr(io["taskDuration"], 1h);
  if (supervisor.kind == StreamKind::Kafka) {
    source_ = readKafkaSource(io);
    name_ = io[hasPattern() ? "topicPattern" : "topic"].text();
  }
}

bool StreamOutline::reads(const Partition& partition) const {
  if (partition.topic.empty()) {
    return !source_ && std::cmp_less(partition.number, groups_);
  }
  return source_ && source_->reads(partition.topic);
}

Offsets StreamOutline::onlyRead(Offsets offsets) const {
  std::erase_if(offsets, [&](const auto& entry) { return !reads(entry.first); });
  return offsets;
}

std::string StreamOutline::keyOf(const Partition& partition) const {
  return hasPattern() ? fmt::format("{}:{}", partition.topic, partition.number)
                      : std::to_string(partition.number);
}

Partition StreamOutline::readPartition(const std::string& key, const JsonField& map) const {
  const auto colon = key.rfind(':');
  const bool namesTopic = colon != std::string::npos;
  const auto digits = std::string_view(key).substr(namesTopic ? colon + 1 : 0);
  Partition partition{namesTopic ? key.substr(0, colon) : name_};
  const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), partition.number);
  if (problem != std::errc() || end != digits.end() || partition.number < 0 ||
      (hasPattern() && !namesTopic)) {
    map.reject(fmt::format("[{}] names no partition; write {}", excerpt(key),
                           hasPattern() ? "TOPIC:NUMBER" : "its number"));
  }
  if (!reads(partition)) {
    map.reject(fmt::format("the supervisor reads [{}], not topic [{}]", name_, excerpt(partition.topic)));
  }
  return partition;
}

Offsets StreamOutline::readNewOffsets(std::string_view json) const {
  if (!source_) {
    fail(ErrorKind::InvalidInput, "A supervisor of type push has no offsets to set");
  }
  const JsonDocument document(json);
  document.root()["type"].required().allowOnly({"kafka"});
  const auto partitions = document.root()["partitions"].required();
  partitions["type"].allowOnly({"end"});
  if (const auto stream = eitherField(partitions, "stream", "topic"); stream.text() != name_) {
    stream.reject(fmt::format("the supervisor reads [{}], not [{}]", name_, excerpt(stream.text())));
  }
  const auto map = eitherField(partitions, "partitionOffsetMap", "partitionSequenceNumberMap").required();
  Offsets offsets;
  for (const auto& key : map.keys()) {
    const auto partition = readPartition(key, map);
    if (!offsets.emplace(partition, readOffset(map[key])).second) {
      map.reject(fmt::format("names partition [{}] twice", keyOf(partition)));
    }
  }
  if (offsets.empty()) {
    map.reject("must name at least one partition");
  }
  return offsets;
}

}  // namespace henge
