#include "ingest/tranquility/topic_family.hpp"

#include <re2/re2.h>

namespace henge {

TopicFamily::TopicFamily(JsonDocument config, TranquilityDatasource source, TopicRoute route,
                         std::string file)
    : config_(std::move(config)),
      source_(std::move(source)),
      route_(std::move(route)),
      file_(std::move(file)) {
  auto spec = readSpecOf(source_, kafkaSpecOf(source_, route_, file_));
  topics_ = std::move(spec.source);
  model_ = std::move(spec.supervisor);
}

bool TopicFamily::includes(const SupervisorEntry& supervisor) const {
  const auto origin = originOf(supervisor);
  return !origin.foundBy.empty() && origin.file == file_ && topics_.reads(supervisor.stream.datasource);
}

SupervisorEntry TopicFamily::supervisorOf(const std::string& topic, bool isNew) const {
  const TopicRoute route{.datasource = topic,
                         .pattern = RE2::QuoteMeta(topic),
                         .startsAtEarliest = isNew || route_.startsAtEarliest,
                         .foundBy = topics_.subscription()};
  auto supervisor = model_;
  supervisor.spec = kafkaSpecOf(source_, route, file_);
  supervisor.stream = {topic, {readName(JsonDocument(supervisor.spec).root()["id"])}};
  return supervisor;
}

}  // namespace henge
