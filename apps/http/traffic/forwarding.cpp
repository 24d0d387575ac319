#include "apps/http/traffic/forwarding.hpp"

#include "apps/http/traffic/remote_answer.hpp"
#include "apps/http/traffic/traffic.hpp"
#include "base/log.hpp"
#include "storage/policy/policy.hpp"
#include "storage/remote/url.hpp"

namespace henge::http {
namespace {

constexpr Millis kRemoteConnectTimeout = 5s;
/// So that the other cluster's own timeout comes first.
constexpr Millis kRemoteGrace = 2s;
/// Ends a loop that takes another node each time.
constexpr std::size_t kMostForwardings = 4;

/// The marks of the nodes that have forwarded the query, each with a dot after it, and now this one's.
std::string trailOf(const Call& call, const std::string& cluster) {
  const auto& mark = call.gateway.traffic().mark;
  const auto trail = call.parameter("via").value_or("");
  if (trail.find(mark) != std::string::npos || trail.size() >= kMostForwardings * (mark.size() + 1)) {
    fail(ErrorKind::Conflict,
         "The routes form a loop: the query was not sent on to cluster [{}], since it has been here before "
         "or was forwarded {} times",
         cluster, kMostForwardings);
  }
  return trail + mark + '.';
}

TransferRequest transferOf(const Call& call, const ForwardedQuery& query) {
  const auto& cluster = call.caller->policy->clusters.at(query.cluster);
  TransferRequest request{
      .url = fmt::format("{}{}?via={}", cluster.url, query.path, encodeUrlPart(trailOf(call, query.cluster))),
      .followsRedirects = false,
      .method = "POST",
      .body = *query.body,
      .connections = call.gateway.traffic().connections,
      .contentType = "application/json",
      .authorities = cluster.authority,
      .connectTimeout = kRemoteConnectTimeout};
  if (!cluster.token.empty()) {
    request.headers.push_back("Authorization: Bearer " + cluster.token);
  }
  return request;
}

/// The other cluster cancels the query when its connection is closed. A DELETE there would also hit the
/// queries of other callers that have the same id, since all come with one token.
class Forwarding : public std::enable_shared_from_this<Forwarding> {
 public:
  Forwarding(Call call, InquiryPtr inquiry, ForwardedQuery query)
      : call_(std::move(call)), inquiry_(std::move(inquiry)), query_(std::move(query)) {
    const auto& services = call_.gateway.services();
    answer_ = std::make_shared<RemoteAnswer>(
        query_.cluster, transferOf(call_, query_),
        WorkContext{services.memory, services.runtime.compute(), services.runtime.clock(), SteadyTime::max(),
                    scope_->token()});
    query_.headers.emplace_back("X-Druid-Query-Id", inquiry_->record().id);
  }

  void start() {
    const auto stop = [forwarding = weak_from_this()](const Error& reason) {
      if (const auto alive = forwarding.lock()) {
        alive->abandon(reason);
      }
    };
    inquiry_->takePlace(query_.timeout + kRemoteGrace, stop, query_.cluster);
    inquiry_->record().answeredBy = "cluster=" + query_.cluster;
    whenAbandoned_.emplace(call_.abandoned, [stop, gateway = call_.gateway.self().address] {
      post(gateway, [stop](Actor&) { stop({ErrorKind::Cancelled, "The client went away"}); });
    });
    proceed();
  }

 private:
  void proceed() {
    if (!answer_) {
      return;
    }
    call_.gateway.offload(
        call_.gateway.services().runtime.drivers(),
        // The transfer reads the body, and may outlast this.
        [body = query_.body, answer = answer_] { return answer->next(); },
        [alive = shared_from_this()](Result<RemoteAnswer::Part> part) {
          part.ok() ? alive->send(std::move(part.value())) : alive->abandon(part.error());
        });
  }

  void send(RemoteAnswer::Part part) {
    if (!answer_) {
      return;
    }
    inquiry_->record().bytes += part.response.body.size();
    if (part.isLast) {
      finish(std::move(part.failure));
    } else {
      part.response.whenSent = [alive = shared_from_this(),
                                gateway = call_.gateway.self().address](bool taken) {
        post(gateway, [alive, taken](Actor&) {
          taken ? alive->proceed() : alive->abandon({ErrorKind::Cancelled, "The client went away"});
        });
      };
    }
    respond(std::move(part.response));
  }

  void abandon(const Error& reason) {
    if (!answer_) {
      return;
    }
    finish(reason);
    if (hasBegun_) {
      log::warning("The answer to query [{}] was cut short: {}", excerpt(inquiry_->record().id),
                   reason.what());
    } else {
      respond(queryErrorResponse(reason));
    }
  }

  void finish(std::optional<Error> failure) {
    scope_.reset();
    answer_.reset();
    inquiry_->finish(std::move(failure));
  }

  void respond(Response response) {
    if (!std::exchange(hasBegun_, true)) {
      std::ranges::move(query_.headers, std::back_inserter(response.headers));
      inquiry_->addHeadersTo(response);
    }
    call_.respond(std::move(response));
  }

  Call call_;
  InquiryPtr inquiry_;
  ForwardedQuery query_;
  std::optional<WorkScope> scope_{std::in_place};
  /// Null once the query has ended.
  std::shared_ptr<RemoteAnswer> answer_;
  std::optional<std::stop_callback<std::function<void()>>> whenAbandoned_;
  bool hasBegun_ = false;
};

}  // namespace

void forwardQuery(const Call& call, InquiryPtr inquiry, ForwardedQuery query) {
  std::make_shared<Forwarding>(call, std::move(inquiry), std::move(query))->start();
}

void refuseToForward(std::string_view cluster, std::string_view table) {
  fail(ErrorKind::InvalidInput,
       "A query that is routed to cluster [{}] may read only datasources, and this one reads {}", cluster,
       table);
}

}  // namespace henge::http
