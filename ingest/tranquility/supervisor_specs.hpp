// The supervisor specs that stand for a datasource of a Tranquility config.
#pragma once

#include "ingest/spec/specs.hpp"
#include "ingest/tranquility/config.hpp"

namespace henge {

/// What one Kafka supervisor reads, and into what.
struct TopicRoute {
  std::string datasource;
  std::string pattern;
  /// The patterns that have precedence.
  std::vector<std::string> excluded{};
  bool startsAtEarliest = false;
  /// The subscription of the useTopicAsDataSource that found the topic, if one did.
  std::string foundBy{};
};

// These throw InvalidInput, naming the field as the config has it. A spec's context names the `file`.
std::string pushSpecOf(const TranquilityDatasource& source, const std::string& file);
std::string kafkaSpecOf(const TranquilityDatasource& source, const TopicRoute& route,
                        const std::string& file);

/// Reads it as a POST would. Errors name the datasource.
StreamSpec readSpecOf(const TranquilityDatasource& source, const std::string& spec);

/// What a later start needs to know of a spec that a config made.
struct SpecOrigin {
  /// Empty if none made it.
  std::string file;
  bool startsAtEarliest = false;
  std::string foundBy{};
};

SpecOrigin originOf(const SupervisorEntry& supervisor);

}  // namespace henge
