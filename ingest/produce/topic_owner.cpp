#include "ingest/produce/topic_owner.hpp"

#include "base/text.hpp"
#include "ingest/kafka/source.hpp"
#include "ingest/spec/specs.hpp"

namespace henge {
namespace {

/// Reads only that much of the spec, since this runs for each supervisor on each post.
std::optional<KafkaSource> kafkaSourceOf(const SupervisorEntry& supervisor) {
  const JsonDocument document(supervisor.spec);
  const auto root = document.root();
  if (lowerCase(root["type"].text()) != "kafka") {
    return std::nullopt;
  }
  return readKafkaSource(bodyOfSpec(root)["ioConfig"]);
}

bool shareServer(const KafkaProperties& one, const KafkaProperties& other) {
  const auto servers = bootstrapServersOf(one);
  return std::ranges::any_of(bootstrapServersOf(other),
                             [&](const std::string& server) { return servers.contains(server); });
}

}  // namespace

bool readsTopic(const SupervisorEntry& supervisor, const std::string& topic) {
  const auto source = kafkaSourceOf(supervisor);
  return source && source->reads(topic);
}

KafkaProperties propertiesForTopic(std::span<const SupervisorEntry> supervisors, const std::string& topic) {
  const SupervisorEntry* owner = nullptr;
  KafkaProperties properties;
  for (const auto& supervisor : supervisors) {
    auto source = kafkaSourceOf(supervisor);
    if (!source || !source->reads(topic)) {
      continue;
    }
    if (owner == nullptr) {
      owner = &supervisor;
      properties = std::move(source->properties);
    } else if (!shareServer(properties, source->properties)) {
      fail(ErrorKind::Conflict,
           "The supervisors [{}] and [{}] read a topic [{}] at different bootstrap.servers; choose one with "
           "?supervisor=ID",
           owner->stream.supervisor.value, supervisor.stream.supervisor.value, topic);
    }
  }
  if (owner == nullptr) {
    fail(ErrorKind::NotFound, "No supervisor reads the topic [{}], so Henge does not know its Kafka cluster",
         excerpt(topic));
  }
  return properties;
}

}  // namespace henge
