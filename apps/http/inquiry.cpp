#include "apps/http/inquiry.hpp"

#include "apps/http/monitoring/monitor.hpp"

namespace henge::http {
namespace {

void conclude(Gateway& gateway, QueryRecord record, SteadyTime began) {
  record.duration = std::chrono::duration_cast<std::chrono::microseconds>(gateway.now() - began);
  gateway.monitor().noteQuery(std::move(record));
}

}  // namespace

Inquiry::Inquiry(const Call& call, std::string type, std::shared_ptr<const std::string> text)
    : gateway_(call.gateway),
      gatewayAddress_(gateway_.self().address),
      began_(gateway_.now()),
      record_{call.caller, std::move(type), std::move(text),
              fmt::format("{:016x}", gateway_.services().random.next()),
              gateway_.services().runtime.clock().now()} {}

Inquiry::~Inquiry() {
  if (!hasFinished_) {
    record_.failure = Error(ErrorKind::Cancelled, "The client went away");
    post(gatewayAddress_, [record = std::move(record_), began = began_](Actor& gateway) {
      conclude(static_cast<Gateway&>(gateway), record, began);
    });
  }
}

void Inquiry::admit(const Plan& plan) {
  for (const auto* scan : scansOf(plan)) {
    record_.datasources.insert(scan->datasources.begin(), scan->datasources.end());
  }
  for (const auto& datasource : record_.datasources) {
    caller().require(Right::Read, datasource);
  }
}

void Inquiry::finish(std::optional<Error> failure) {
  if (!std::exchange(hasFinished_, true)) {
    record_.failure = std::move(failure);
    conclude(gateway_, record_, began_);
  }
}

}  // namespace henge::http
