// Makes batches of what librdkafka fetches of one partition, at the pace that the partition needs.
#pragma once

#include "ingest/kafka/batch_writer.hpp"
#include "ingest/kafka/client.hpp"
#include "ingest/kafka/fetchers.hpp"

namespace henge {

std::unique_ptr<PartitionQueue> openPartitionQueue(std::shared_ptr<Fetchers> fetchers, BatchOrder order,
                                                   const ReadPosition& from, std::function<void()> wake);

}  // namespace henge
