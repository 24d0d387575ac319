#include "ingest/kafka/findings.hpp"

#include <ranges>

#include "query/filter/regex.hpp"

namespace henge {
namespace {

/// Undoes KafkaSource::subscription().
KafkaSource sourceOfSubscription(std::string_view text) {
  if (!text.starts_with('/')) {
    return {std::string(text)};
  }
  KafkaSource source;
  for (const auto part : text.substr(1, text.size() - 2) | std::views::split(std::string_view("/ but /"))) {
    (source.pattern ? source.excluded.emplace_back() : source.pattern) =
        compileRegex(std::string(part.begin(), part.end()));
  }
  return source;
}

}  // namespace

Subscriptions::Subscriptions(const std::set<std::string>& texts) {
  for (const auto& text : texts) {
    // A pattern that itself holds the separator may fall into pieces that are none.
    if (auto source = attempt([&] { return sourceOfSubscription(text); }); source.ok()) {
      sources_.push_back(std::move(source.value()));
    }
  }
}

bool Subscriptions::wouldRead(const std::string& topic) const {
  return std::ranges::any_of(sources_, [&](const KafkaSource& source) { return source.reads(topic); });
}

void checkSameCluster(const TopicSurvey& survey, const KafkaSource& source, const StreamEntry& stream) {
  for (const auto& [topic, cluster] : stream.clusters) {
    if (survey.cluster && cluster != *survey.cluster && source.reads(topic)) {
      fail(ErrorKind::Conflict,
           "The offsets of topic [{}] belong to Kafka cluster [{}], but [{}] is cluster [{}]. Put "
           "bootstrap.servers back, or reset the supervisor to start afresh there",
           topic, cluster, source.servers(), *survey.cluster);
    }
  }
}

std::optional<AddPartitions> findNewPartitions(const TopicSurvey& survey, const KafkaSource& source,
                                               const StreamEntry& stream, std::uint32_t groups) {
  AddPartitions change{stream.key, stream.epoch, {}, {}, source.subscription()};
  const bool hasBegun = stream.subscriptions.contains(change.subscription);
  const auto isNew = [&](const Partition& partition) {
    return groupOf(partition, groups) == stream.key.group && !stream.offsets.contains(partition);
  };
  const Subscriptions earlier(hasBegun ? std::set<std::string>() : stream.subscriptions);
  const auto startsAtEnd = [&](const Partition& partition) {
    return !hasBegun && !source.startsAtEarliest && !stream.clusters.contains(partition.topic) &&
           !earlier.wouldRead(partition.topic);
  };
  for (const auto& [partition, cause] : survey.unreachable) {
    // It would later pass for one that was added, also if it is another group's and the groups change.
    if (!stream.offsets.contains(partition) && startsAtEnd(partition)) {
      return std::nullopt;
    }
  }
  for (const auto& [partition, marks] : survey.partitions) {
    if (isNew(partition)) {
      change.starts[partition] = startsAtEnd(partition) ? marks.latest : marks.earliest;
    }
    if (survey.cluster && !stream.clusters.contains(partition.topic)) {
      change.clusters[partition.topic] = *survey.cluster;
    }
  }
  if (hasBegun && change.starts.empty() && change.clusters.empty()) {
    return std::nullopt;
  }
  return change;
}

std::optional<Offsets> findEnds(const TopicSurvey& survey, const Offsets& partitions) {
  Offsets ends;
  for (const auto& [partition, offset] : partitions) {
    if (survey.unreachable.contains(partition)) {
      return std::nullopt;
    }
    if (const auto found = survey.partitions.find(partition); found != survey.partitions.end()) {
      ends[partition] = found->second.latest;
    }
  }
  return ends;
}

std::optional<std::string> describeMissingTopic(const TopicSurvey& survey, const KafkaSource& source) {
  if (source.pattern || !survey.partitions.empty() || !survey.unreachable.empty()) {
    return std::nullopt;
  }
  return fmt::format("Cannot read topic [{}] at [{}]: It does not exist, or this user may not see it",
                     source.topic, source.servers());
}

std::optional<std::string> describeUnreachable(const std::map<Partition, std::string>& partitions) {
  if (partitions.empty()) {
    return std::nullopt;
  }
  const auto& [first, cause] = *partitions.begin();
  return fmt::format("Cannot reach {}{}: {}", describePartition(first),
                     partitions.size() > 1 ? fmt::format(" and {} more", partitions.size() - 1) : "", cause);
}

}  // namespace henge
