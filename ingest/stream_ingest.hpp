// The steps of stream ingestion that take time. A peon runs them off its own thread.
#pragma once

#include "ingest/build/part.hpp"
#include "ingest/source/kafka.hpp"

namespace henge {

/// Parses the batches on all cores, and adds their rows to `parts`. Persists if memory is short.
RowReport ingestBatches(std::span<const MessageBatch> batches, std::vector<Part>& parts,
                        const StreamSpec& spec, const IngestContext& context);

/// Where to start reading those of the topic's partitions that are not `known`. One that joins a topic
/// already being read starts at its beginning whatever the spec says, or its first events would be lost.
Offsets findNewPartitions(KafkaClient& client, const KafkaSource& source, const Offsets& known);

}  // namespace henge
