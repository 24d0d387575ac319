// Proposes a spec from the start of the input. These block, and give JSON: the spec, and what is ambiguous.
#pragma once

#include "ingest/kafka/client.hpp"
#include "ingest/spec/specs.hpp"

namespace henge {

/// The request has an inputSource, or a topic and its consumerProperties.
std::string proposeSpec(std::string_view request, IngestContext context,
                        const KafkaConnector& connectToKafka);

/// The spec has no inputSource, as it is meant to be uploaded with the file.
std::string proposeSpecForFile(const std::string& name, std::string bytes, IngestContext context);

}  // namespace henge
