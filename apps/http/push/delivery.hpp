// Takes one datasource's events to their leader, and tries again for a while where that cannot store them
// twice.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

struct PushFailure {
  unsigned status = 503;
  std::string reason;
  bool mayBeStored = false;
};

/// An outcome is one in which the events are stored.
using Delivered = std::function<void(std::variant<PushOutcome, PushFailure>)>;

/// Without events it only checks that the datasource takes pushes.
void deliverPush(Gateway& gateway, std::string datasource, MessageBatch events, Delivered then);

}  // namespace henge::http
