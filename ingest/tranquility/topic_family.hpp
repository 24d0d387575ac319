// A datasource with useTopicAsDataSource: each topic that it matches gets a datasource and a supervisor.
#pragma once

#include "ingest/tranquility/supervisor_specs.hpp"

namespace henge {

class TopicFamily {
 public:
  /// `source` points into `config`. Throws InvalidInput if a supervisor for all of `route` could not run.
  TopicFamily(JsonDocument config, TranquilityDatasource source, TopicRoute route, std::string file);

  /// Its topics, and where they are.
  [[nodiscard]] const KafkaSource& topics() const { return topics_; }
  [[nodiscard]] const std::string& file() const { return file_; }

  /// Whether it was made for one of these topics, by this or an earlier version of the file.
  [[nodiscard]] bool includes(const SupervisorEntry& supervisor) const;

  /// A topic that `isNew` is read from its start, whatever the config says. Throws InvalidInput if a
  /// datasource cannot have its name.
  [[nodiscard]] SupervisorEntry supervisorOf(const std::string& topic, bool isNew) const;

 private:
  JsonDocument config_;
  TranquilityDatasource source_;
  TopicRoute route_;
  std::string file_;
  KafkaSource topics_;
  /// Has what all of its supervisors have in common.
  SupervisorEntry model_;
};

}  // namespace henge
