#include "apps/http/supervisors/calls.hpp"

#include "base/json_writer.hpp"

namespace henge::http {

std::vector<Route> supervisorRoutes() {
  std::vector<Route> all;
  for (const auto& routes : {supervisorChangeRoutes(), supervisorReadRoutes(), supervisorResetRoutes()}) {
    all.insert(all.end(), routes.begin(), routes.end());
  }
  return all;
}

void withStoredSupervisor(const Call& call, std::function<void(const Call&, SupervisorEntry)> next) {
  const auto found = [next = std::move(next)](const Call& asked, SupervisorState state) {
    if (!state.supervisor) {
      fail(ErrorKind::NotFound, "There is no supervisor [{}]", excerpt(asked.id));
    }
    next(asked, std::move(*state.supervisor));
  };
  call.gateway.request(call.gateway.metadata(), ReadSupervisor{{call.id}}, call.unlessFailed(found));
}

void sendSupervisorId(const Call& call) {
  call.respond({JsonWriter().beginObject().key("id").text(call.id).endObject().take()});
}

void sendWhenWritten(const Call& call, std::function<std::string()> write) {
  call.offload(std::move(write),
               [](const Call& asked, std::string body) { asked.respond({std::move(body)}); });
}

}  // namespace henge::http
