// Cuts the batches of a step that cannot be taken whole.
#pragma once

#include "ingest/stream/message_batch.hpp"

namespace henge {

/// Leaves the first half in `batches`. Gives none of one push or one Kafka message, which cannot be cut.
std::vector<MessageBatch> takeSecondHalf(std::vector<MessageBatch>& batches);

}  // namespace henge
