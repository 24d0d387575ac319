// The routes that say how far automatic compaction has come. They judge the catalog as the compactor does.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

/// Of all datasources, or of the one in the parameter `dataSource`.
void getCompactionStatuses(const Call& call, std::string&& body);
/// Of the datasource in the path.
void getCompactionStatus(const Call& call, std::string&& body);
void getCompactionProgress(const Call& call, std::string&& body);

}  // namespace henge::http
