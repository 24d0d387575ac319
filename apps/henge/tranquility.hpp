// `--tranquility FILE`: reads the config before anything starts, and posts its supervisors afterwards.
#pragma once

#include "apps/http/gateway.hpp"
#include "ingest/tranquility/translation.hpp"

namespace henge {

/// Its specs have been checked. Throws InvalidInput, naming the file.
TranquilityPlan readTranquilityFile(const std::string& path);

/// Runs on the gateway's thread. It goes on until the overlord has heard all of it, and then watches for
/// topics.
void startTranquility(http::Gateway& gateway, const TranquilityPlan& plan);

}  // namespace henge
