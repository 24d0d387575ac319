// `--tranquility FILE`: reads the config before anything starts, and posts its supervisors afterwards.
#pragma once

#include "apps/http/gateway.hpp"
#include "ingest/tranquility/translation.hpp"

namespace henge {

/// Its specs have been checked. Throws InvalidInput, naming the file.
TranquilityPlan readTranquilityFile(const std::string& path);

/// Runs on the gateway's thread, and goes on until the overlord has heard all of it.
void startTranquility(http::Gateway& gateway, TranquilityPlan plan);

}  // namespace henge
