// A spec's consumerProperties: how to reach a Kafka cluster, and how to log in to it.
#pragma once

#include <map>
#include <set>
#include <string>

#include "base/json_reader.hpp"

namespace henge {

using KafkaProperties = std::map<std::string, std::string>;

/// Checks what it can without files or the environment, since many nodes read a spec that never connect.
/// The result holds secrets. It always has a `bootstrap.servers` that is fit to be shown.
KafkaProperties readConsumerProperties(const JsonField& field);

/// In lower case, and without a listener's name.
std::set<std::string> bootstrapServersOf(const KafkaProperties& properties);

/// The properties by librdkafka's names, with this node's files and environment read. Throws InvalidInput.
KafkaProperties resolveKafkaProperties(const KafkaProperties& given);

}  // namespace henge
