// Gathers a node's metrics from its own roles. What concerns the whole cluster is given only by the node
// that leads in that role, so that a sum over nodes counts nothing twice.
#pragma once

#include "apps/http/gateway.hpp"
#include "apps/http/monitoring/metrics/metrics.hpp"

namespace henge::http {

/// Calls `then` within a few seconds, without the figures of a role that has not answered by then.
void scrape(Gateway& gateway, std::function<void(const Metrics&)> then);

}  // namespace henge::http
