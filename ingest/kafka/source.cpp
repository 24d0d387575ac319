#include "ingest/kafka/source.hpp"

#include <algorithm>
#include <set>

#include "ingest/reach.hpp"
#include "query/filter/regex.hpp"
#include "storage/remote/url.hpp"

namespace henge {
namespace {

bool isTopicName(const std::string& name) {
  const auto isAllowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '_' || letter == '-';
  };
  return !name.empty() && name.size() <= 249 && std::ranges::all_of(name, isAllowed);
}

std::string readTopicName(const JsonField& field) {
  if (!isTopicName(field.text())) {
    field.reject("must be 1 to 249 letters, digits, dots, underscores or hyphens");
  }
  return field.text();
}

KafkaSource::Pattern readTopicPattern(const JsonField& field) {
  if (field.text().empty()) {
    field.reject("cannot be empty");
  }
  return field.parsed(compileRegex);
}

}  // namespace

bool KafkaSource::reads(const std::string& name) const {
  static const std::set<std::string> kInternal{"__consumer_offsets", "__share_group_state",
                                               "__transaction_state"};
  if (!pattern) {
    return !name.empty() && name == topic;
  }
  const auto matches = [&](const Pattern& regex) { return RE2::FullMatch(name, *regex); };
  return matches(pattern) && std::ranges::none_of(excluded, matches) && isTopicName(name) &&
         !kInternal.contains(name);
}

std::string KafkaSource::subscription() const {
  // No topic has a slash in its name.
  auto text = pattern ? fmt::format("/{}/", pattern->pattern()) : topic;
  for (const auto& regex : excluded) {
    text += fmt::format(" but /{}/", regex->pattern());
  }
  return text;
}

std::string KafkaSource::placeIn(const Partition& partition) const {
  return pattern ? fmt::format("topic {}, partition {}, offset", partition.topic, partition.number)
                 : fmt::format("partition {}, offset", partition.number);
}

std::string describePartition(const Partition& partition) {
  return fmt::format("partition {} of topic [{}]", partition.number, partition.topic);
}

KafkaSource readKafkaSource(const JsonField& field) {
  for (const auto* key : {"configOverrides", "headerBasedFilterConfig", "boundedStreamConfig"}) {
    field[key].refuseIfSet();
  }
  KafkaSource source;
  if (!field["topicPattern"].present()) {
    source.topic = readTopicName(field["topic"]);
  } else if (field["topic"].present()) {
    field["topicPattern"].reject("cannot go with topic; give only one of them");
  } else {
    source.pattern = readTopicPattern(field["topicPattern"]);
  }
  for (const auto& item : field["excludedTopicPatterns"].items()) {
    if (!source.pattern) {
      field["excludedTopicPatterns"].reject("needs a topicPattern");
    }
    source.excluded.push_back(readTopicPattern(item));
  }
  source.properties = readConsumerProperties(field["consumerProperties"].required());
  for (const auto& server : bootstrapServersOf(source.properties)) {
    // Encoded, so that no server's name can pass for a topic's.
    noteReach(
        {Reach::Kind::Place,
         fmt::format("kafka://{}/{}", server.find('/') == std::string::npos ? server : encodeUrlPart(server),
                     source.pattern ? "*" : source.topic)});
  }
  source.startsAtEarliest = field["useEarliestOffset"].flagOr(false);
  return source;
}

}  // namespace henge
