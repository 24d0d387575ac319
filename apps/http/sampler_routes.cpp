// Previews a spec, and proposes one.
#include "apps/http/gateway.hpp"

namespace henge::http {

std::vector<Route> samplerRoutes() {
  return {};
}

}  // namespace henge::http
