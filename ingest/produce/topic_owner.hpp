// Finds the Kafka cluster that a topic's name stands for.
#pragma once

#include <span>

#include "ingest/kafka_access/properties.hpp"
#include "storage/catalog.hpp"

namespace henge {

bool readsTopic(const SupervisorEntry& supervisor, const std::string& topic);

/// Those of the first supervisor that reads the topic. Throws NotFound if none does, and Conflict if two do
/// that have no bootstrap server in common.
KafkaProperties propertiesForTopic(std::span<const SupervisorEntry> supervisors, const std::string& topic);

}  // namespace henge
