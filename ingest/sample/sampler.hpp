// Druid's sampler, which shows what a spec would make of the start of its input, and stores nothing.
#pragma once

#include "ingest/kafka/client.hpp"
#include "ingest/sample/preview.hpp"
#include "ingest/spec/specs.hpp"

namespace henge {

struct SampleRequest {
  /// For a topic, only its schema and format are set.
  BatchSpec spec;
  std::optional<KafkaSource> topic{};
  SampleLimits limits{};
  bool eventsAreJson = false;
  // For the caller to fill in, if the spec reads them.
  /// The used segments of the `stored` input's datasource.
  std::vector<SegmentEntry> segments{};
  Lookups lookups{};
};

/// Throws InvalidInput, naming the field.
SampleRequest readSampleRequest(std::string_view json);

/// Gives the answer's JSON. Blocks.
std::string runSampler(SampleRequest request, IngestContext context, const KafkaConnector& connectToKafka);

}  // namespace henge
