#include "ingest/kafka/surveyor.hpp"

#include "ingest/kafka/offset_list.hpp"

namespace henge {
namespace {

constexpr int kSurveyTimeoutMillis = 3000;

/// Asks for all topics, since librdkafka can ask for no list of them.
KafkaOwned<const rd_kafka_metadata_t> fetchMetadata(const KafkaHandle& client) {
  client.poll();
  const rd_kafka_metadata_t* metadata = nullptr;
  const auto error = rd_kafka_metadata(client.get(), 1, nullptr, &metadata, kSurveyTimeoutMillis);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw Error(ErrorKind::Unavailable, client.explain(error));
  }
  return {metadata, rd_kafka_metadata_destroy};
}

/// `end` is RD_KAFKA_OFFSET_BEGINNING or _END, which the protocol takes in the place of a time.
Offsets fetchEnds(const KafkaHandle& client, const std::vector<Partition>& partitions, std::int64_t end) {
  Offsets offsets;
  for (const auto& partition : partitions) {
    offsets[partition] = {end};
  }
  const auto list = offsetListOf(offsets);
  auto error = rd_kafka_offsets_for_times(client.get(), list.get(), kSurveyTimeoutMillis);
  for (const auto& entry : entriesOf(*list)) {
    offsets[{entry.topic, entry.partition}] = {entry.offset};
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR && entry.offset < 0) {
      error = RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
    }
  }
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw Error(ErrorKind::Unavailable, client.explain(error));
  }
  return offsets;
}

/// One failure fails all that were asked for with it, so each call is for the partitions of one leader.
void addWatermarks(const KafkaHandle& client, const std::vector<Partition>& partitions, TopicSurvey& survey) {
  try {
    const auto earliest = fetchEnds(client, partitions, RD_KAFKA_OFFSET_BEGINNING);
    const auto latest = fetchEnds(client, partitions, RD_KAFKA_OFFSET_END);
    for (const auto& partition : partitions) {
      survey.partitions[partition] = {earliest.at(partition), latest.at(partition)};
    }
  } catch (const Error& error) {
    for (const auto& partition : partitions) {
      survey.unreachable[partition] = error.what();
    }
  }
}

TopicSurvey surveyTopics(const KafkaHandle& client, const std::function<bool(const std::string&)>& isWanted) {
  const auto metadata = fetchMetadata(client);
  TopicSurvey survey;
  const KafkaOwned<char> cluster(rd_kafka_clusterid(client.get(), 0),
                                 [](char* text) { rd_kafka_mem_free(nullptr, text); });
  if (cluster) {
    survey.cluster = cluster.get();
  }
  std::map<std::int32_t, std::vector<Partition>> byLeader;
  for (const auto& topic : std::span(metadata->topics, static_cast<std::size_t>(metadata->topic_cnt))) {
    if (!isWanted(topic.topic)) {
      continue;
    }
    for (const auto& partition : std::span(topic.partitions, static_cast<std::size_t>(topic.partition_cnt))) {
      if (partition.leader < 0) {
        survey.unreachable[{topic.topic, partition.id}] = "It has no leader";
      } else {
        byLeader[partition.leader].push_back({topic.topic, partition.id});
      }
    }
  }
  for (const auto& [leader, partitions] : byLeader) {
    addWatermarks(client, partitions, survey);
  }
  return survey;
}

TopicSurvey shareOf(const KafkaSource& source, const TopicSurvey& all) {
  TopicSurvey share{all.cluster};
  const auto isRead = [&](const auto& entry) { return source.reads(entry.first.topic); };
  std::ranges::copy_if(all.partitions, std::inserter(share.partitions, share.partitions.end()), isRead);
  std::ranges::copy_if(all.unreachable, std::inserter(share.unreachable, share.unreachable.end()), isRead);
  return share;
}

}  // namespace

Surveyor::Surveyor(const KafkaProperties& properties)
    : client_(RD_KAFKA_CONSUMER, properties), rounds_([this](const auto& requests) { serve(requests); }) {}

void Surveyor::serve(const std::vector<Request>& requests) const {
  auto all = attempt([&] {
    return surveyTopics(client_, [&](const std::string& topic) {
      return std::ranges::any_of(requests,
                                 [&](const Request& request) { return request.source->reads(topic); });
    });
  });
  for (const auto& [source, then] : requests) {
    if (all.ok()) {
      then(shareOf(*source, all.value()));
    } else {
      then(Error(ErrorKind::Unavailable,
                 fmt::format("Cannot read topic [{}] at [{}]: {}", source->subscription(), source->servers(),
                             all.error().what())));
    }
  }
}

}  // namespace henge
