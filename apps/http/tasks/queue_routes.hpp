// The routes that look at many tasks at once.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

std::vector<Route> taskQueueRoutes();

}  // namespace henge::http
