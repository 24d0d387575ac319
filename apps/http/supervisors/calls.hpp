// What the routes of Druid's supervisor API share.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

std::vector<Route> supervisorReadRoutes();
std::vector<Route> supervisorChangeRoutes();
std::vector<Route> supervisorResetRoutes();

/// Of the one that the call names. It asks no peon, and answers 404 itself.
void withStoredSupervisor(const Call& call, std::function<void(const Call&, SupervisorEntry)> next);

void sendSupervisorId(const Call& call);

/// Specs may be large and many, so JSON that is made from them is not for the gateway's thread.
void sendWhenWritten(const Call& call, std::function<std::string()> write);

}  // namespace henge::http
