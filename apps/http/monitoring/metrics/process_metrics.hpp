// The figures that no actor need be asked for.
#pragma once

#include "actors/services.hpp"
#include "apps/http/monitoring/metrics/metrics.hpp"

namespace henge::http {

void reportProcess(Metrics& metrics, const Services& services);

}  // namespace henge::http
