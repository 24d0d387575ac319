#include "apps/http/inquiry.hpp"

#include "apps/http/monitoring/monitor.hpp"
#include "apps/http/request_memory.hpp"
#include "apps/http/traffic/query_reads.hpp"
#include "apps/http/traffic/traffic.hpp"
#include "query/expression/preparation.hpp"
#include "storage/policy/policy.hpp"

namespace henge::http {
namespace {

void conclude(Gateway& gateway, QueryRecord record, std::chrono::steady_clock::time_point began) {
  record.duration =
      std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - began);
  gateway.monitor().noteQuery(std::move(record));
}

}  // namespace

Inquiry::Inquiry(const Call& call, std::string type, std::shared_ptr<const std::string> text)
    : gateway_(call.gateway),
      gatewayAddress_(gateway_.self().address),
      began_(std::chrono::steady_clock::now()),
      record_{call.caller, std::move(type), std::move(text),
              fmt::format("{:016x}", gateway_.services().random.next()),
              gateway_.services().runtime.clock().now()},
      memory_(call.memory) {}

Inquiry::~Inquiry() {
  if (!hasFinished_) {
    record_.failure = Error(ErrorKind::Cancelled, "The client went away");
    post(gatewayAddress_, [record = std::move(record_), began = began_, place = place_](Actor& gateway) {
      static_cast<Gateway&>(gateway).traffic().places.giveBack(place);
      conclude(static_cast<Gateway&>(gateway), record, began);
    });
  }
}

void Inquiry::matchText() {
  if (!textMatches_) {
    textMatches_ = caller().policy->blocks.matchText(*record_.text);
  }
}

void Inquiry::prepare(const std::function<void()>& work, std::stop_token cancellation, SteadyTime deadline) {
  const auto& services = gateway_.services();
  std::optional<Error> noRoom;
  const auto charge = [&](std::size_t bytes) {
    try {
      if (memory_) {
        memory_->grow(bytes);
      }
    } catch (const Error& error) {
      noRoom = error;
      throw;
    }
  };
  const Preparation preparation({services.memory, services.runtime.drivers(), services.runtime.clock(),
                                 deadline, std::move(cancellation)},
                                charge);
  try {
    work();
  } catch (const Error&) {
    // Readers blame whatever is thrown on the field or the clause at hand.
    expression::WorkScope::throwIfStopped();
    if (noRoom) {
      throw Error(*noRoom);
    }
    throw;
  }
}

void Inquiry::admit(const Plan& plan) {
  admit(readsOf(plan));
}

void Inquiry::admit(DatasourceReads reads) {
  for (const auto& [datasource, times] : reads) {
    record_.datasources.insert(datasource);
  }
  requireReadRights();
  if (const auto& blocks = caller().policy->blocks; !blocks.empty()) {
    // A statement may name more than its plan scans, as EXPLAIN does.
    for (const auto& datasource : record_.datasources) {
      reads.emplace(datasource, Intervals());
    }
    matchText();
    blocks.check({caller().name, record_.type, std::move(reads), *textMatches_, record_.began});
  }
}

const RouteRule* Inquiry::route() const {
  const auto& routes = caller().policy->routes;
  if (routes.empty()) {
    return nullptr;
  }
  requireReadRights();
  return routes.find(caller().name, record_.datasources);
}

void Inquiry::takePlace(Millis timeout, std::function<void(const Error&)> stop, std::string cluster) {
  if (caller().policy->limits.empty() && cluster.empty()) {
    return;
  }
  const auto taken = gateway_.traffic().places.take(
      {record_.id, record_.caller, std::move(cluster), std::move(stop), timeout}, record_.datasources);
  if (const auto* refusal = std::get_if<Allowances::Refusal>(&taken)) {
    retryAfter_ = refusal->retryAfter;
    throw Error(ErrorKind::TooMany, refusal->reason);
  }
  place_ = std::get<QueryPlaces::Number>(taken);
}

void Inquiry::leavePlace() {
  gateway_.traffic().places.giveBack(std::exchange(place_, 0));
}

bool Inquiry::isPlaceWanted() const {
  return gateway_.traffic().places.isWanted(place_);
}

void Inquiry::addHeadersTo(Response& response) const {
  if (!record_.answeredBy.empty()) {
    response.headers.emplace_back("X-Henge-Answered-By", record_.answeredBy);
  }
  if (retryAfter_) {
    response.headers.emplace_back(
        "Retry-After", std::to_string(std::chrono::ceil<std::chrono::seconds>(*retryAfter_).count()));
  }
}

void Inquiry::requireReadRights() const {
  for (const auto& datasource : record_.datasources) {
    caller().require(Right::Read, datasource);
  }
}

void Inquiry::finish(std::optional<Error> failure) {
  leavePlace();
  if (!std::exchange(hasFinished_, true)) {
    record_.failure = std::move(failure);
    conclude(gateway_, record_, began_);
  }
}

}  // namespace henge::http
