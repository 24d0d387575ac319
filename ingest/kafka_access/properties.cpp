#include "ingest/kafka_access/properties.hpp"

#include <set>

namespace henge {

KafkaProperties readConsumerProperties(const JsonField& field) {
  static const std::set<std::string> kPassedOn{"client.id", "client.rack", "isolation.level"};
  KafkaProperties properties{{"bootstrap.servers", field["bootstrap.servers"].text()}};
  if (trim(properties.begin()->second).empty()) {
    field["bootstrap.servers"].reject("must list at least one broker");
  }
  static const Choices<bool> kProtocols{{"PLAINTEXT", true}};
  static const Choices<bool> kLevels{{"read_committed", true}, {"read_uncommitted", true}};
  std::ignore = field["security.protocol"].chooseOr(kProtocols, true);
  std::ignore = field["isolation.level"].chooseOr(kLevels, true);
  field["druid.dynamic.config.provider"].refuseIfSet();
  for (const auto& key : kPassedOn) {
    if (field[key].present()) {
      properties[key] = field[key].text();
    }
  }
  return properties;
}

KafkaProperties resolveKafkaProperties(const KafkaProperties& given) {
  return given;
}

}  // namespace henge
