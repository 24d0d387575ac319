// The routes that look at many tasks at once, and at the workers that run them.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

std::vector<Route> taskQueueRoutes();

}  // namespace henge::http
