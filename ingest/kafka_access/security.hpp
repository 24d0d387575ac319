// SASL and TLS, from Java's names or librdkafka's.
#pragma once

#include "ingest/kafka_access/given_properties.hpp"

namespace henge {

/// As in Java, those that `security.protocol` has no use for are ignored.
KafkaProperties securityPropertiesOf(const GivenProperties& given);

}  // namespace henge
