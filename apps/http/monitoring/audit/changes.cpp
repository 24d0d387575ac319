#include "apps/http/monitoring/audit/changes.hpp"

#include "apps/http/access/guard.hpp"
#include "apps/http/monitoring/audit/masking.hpp"
#include "apps/http/monitoring/audit/views.hpp"
#include "apps/http/monitoring/monitor.hpp"
#include "apps/http/monitoring/own_calls.hpp"

namespace henge::http {
namespace {

/// A change goes ahead even if the thing cannot be read.
constexpr Millis kViewPatience = 3s;

std::string headOf(const std::string& text) {
  return text.substr(0, kMaxMaskedBytes + 1);
}

/// Lives as long as the route may answer. Only passOn() and the destructor may run on other threads.
class AuditedChange : public std::enable_shared_from_this<AuditedChange> {
 public:
  AuditedChange(const Call& call, RequestRecord record, std::string view)
      : gateway_(call.gateway), respond_(call.respond), record_(std::move(record)), view_(std::move(view)) {}
  AuditedChange(const AuditedChange&) = delete;
  AuditedChange& operator=(const AuditedChange&) = delete;

  ~AuditedChange() {
    if (!hasAnswer_) {
      post(address_, [shelf = shelf_, record = std::move(record_)](Actor& gateway) {
        static_cast<Gateway&>(gateway).monitor().record(shelf, record);
      });
    }
  }

  void run(const Route& route, Call call, std::string body) {
    if (call.caller->rights.isClusterAdmin() && groupOf(route.need) == RouteGroup::Admin) {
      shelf_ = Shelf::Administration;
    }
    call.respond = std::bind_front(&AuditedChange::passOn, shared_from_this());
    readView(record_.before, [&route, call = std::move(call), body = std::move(body)]() mutable {
      try {
        route.handle(call, std::move(body));
      } catch (...) {
        call.respond(errorResponse(currentError()));
      }
    });
  }

 private:
  void readView(std::optional<std::string>& state, std::function<void()> next) {
    if (view_.empty()) {
      next();
      return;
    }
    callOwnRoute(gateway_, {"GET", {}, {}, {}}, view_, kViewPatience,
                 [self = shared_from_this(), &state, next = std::move(next)](const Response& shown) {
                   state = shown.status == 200 ? std::optional(headOf(shown.body)) : std::nullopt;
                   next();
                 });
  }

  /// The first part waits for the record, so that the sender's next change is not taken for part of this one.
  void passOn(Response part) {
    if (hasAnswer_.exchange(true) || refusalStatusOf(part) != 0) {
      respond_(std::move(part));
      return;
    }
    post(address_, [self = shared_from_this(), part = std::move(part)](Actor& /*gateway*/) {
      self->readView(self->record_.after, [self, part] { self->conclude(part); });
    });
  }

  void conclude(const Response& answer) {
    record_.status = answer.status;
    record_.answer = headOf(answer.body);
    record_.duration =
        std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - began_);
    if (record_.datasource.empty() && record_.before) {
      record_.datasource = datasourceShownIn(*record_.before);
    }
    // Under a misspelt key, nothing would tell the other cluster's token for a secret.
    if (answer.status >= 400 && record_.path.starts_with("/henge/v1/policy/clusters/")) {
      record_.request.clear();
    }
    // Any token can send many of those that are turned down.
    const auto shelf = answer.status / 100 == 4 ? Shelf::Refusals : shelf_;
    gateway_.monitor().recordChange(shelf, std::move(record_),
                                    [respond = respond_, answer] { respond(answer); });
  }

  Gateway& gateway_;
  const Address address_ = gateway_.self().address;
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  const Responder respond_;
  RequestRecord record_;
  Shelf shelf_ = Shelf::Changes;
  const std::string view_;
  std::atomic<bool> hasAnswer_ = false;
};

}  // namespace

bool isChange(const Route& route) {
  static const std::set<std::string_view> kChangingNothing{
      // Queries, and their cancellation.
      "/druid/v2", "/druid/v2/*", "/druid/v2/sql", "/druid/v2/sql/*", "/druid/v2/sql/avatica",
      "/druid/v2/sql/avatica-protobuf", "/druid/v2/sql/statements",
      // Events.
      "/v1/post", "/v1/post/*", "/henge/v1/topics/*",
      // Samples and listings.
      "/druid/indexer/v1/sampler", "/henge/v1/propose", "/druid/indexer/v1/taskStatus",
      "/druid/coordinator/v1/metadata/datasources/*/segments", "/druid/coordinator/v1/compaction/simulate",
      "/druid/indexer/v1/compaction/simulate"};
  return route.method != "GET" && !kChangingNothing.contains(route.path);
}

void runChange(const Route& route, Call call, std::string path, std::string body) {
  auto [view, datasource] = thingChangedBy(route, call, body);
  RequestRecord record{.isChange = true,
                       .caller = call.caller,
                       .method = std::string(route.method),
                       .path = std::move(path),
                       .query = call.query,
                       .comment = call.comment,
                       .datasource = std::move(datasource),
                       .request = headOf(body)};
  const auto change = std::make_shared<AuditedChange>(call, std::move(record), std::move(view));
  change->run(route, std::move(call), std::move(body));
}

}  // namespace henge::http
