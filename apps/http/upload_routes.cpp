// Tasks whose files come with their spec.
#include "apps/http/gateway.hpp"

namespace henge::http {

std::vector<Route> uploadRoutes() {
  return {};
}

}  // namespace henge::http
