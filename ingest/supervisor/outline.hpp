// What a supervisor reads, and how Druid's API names its partitions.
#pragma once

#include "ingest/spec/specs.hpp"

namespace henge {

class StreamOutline {
 public:
  /// Much cheaper than readStreamSpec, since it builds no parser.
  explicit StreamOutline(const SupervisorEntry& supervisor);

  [[nodiscard]] std::string_view type() const { return source_ ? "kafka" : "push"; }
  /// The topic, the pattern, or the route of pushes.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// As the catalog names it.
  [[nodiscard]] std::string subscription() const { return source_ ? source_->subscription() : ""; }
  [[nodiscard]] Millis taskDuration() const { return taskDuration_; }

  /// The catalog also keeps the offsets of what the supervisor read under earlier specs.
  [[nodiscard]] bool reads(const Partition& partition) const;
  [[nodiscard]] Offsets onlyRead(Offsets offsets) const;

  /// "3", or with a pattern "topic:3".
  [[nodiscard]] std::string keyOf(const Partition& partition) const;

  /// From the body of resetOffsets. Throws InvalidInput, also for a topic that the supervisor does not read.
  [[nodiscard]] Offsets readNewOffsets(std::string_view json) const;

 private:
  [[nodiscard]] bool hasPattern() const { return source_ && source_->pattern; }
  [[nodiscard]] Partition readPartition(const std::string& key, const JsonField& map) const;

  std::string name_;
  Millis taskDuration_{};
  std::uint32_t groups_;
  /// Null for pushes.
  std::optional<KafkaSource> source_;
};

}  // namespace henge
