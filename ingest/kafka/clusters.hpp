// A node's librdkafka clients. Sources with the same properties share them, for as long as one is in use:
//
//   survey() -> Surveyor      one client and one thread, for metadata and watermarks
//   read()   -> Fetchers      clients that do nothing but fetch
//   mirror() -> GroupMirror   one client and one thread, for commits
//
// They are apart because a broker answers a connection in order, so anything else would wait behind a fetch.
#pragma once

#include "base/executor.hpp"
#include "ingest/kafka/client.hpp"

namespace henge {

/// Closing a client may take seconds, and is left to `closer`.
KafkaConnector makeKafkaConnector(Executor& closer);

}  // namespace henge
