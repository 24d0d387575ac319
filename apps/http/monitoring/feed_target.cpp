#include "apps/http/monitoring/feed_target.hpp"

#include "apps/http/monitoring/audit/masking.hpp"
#include "apps/http/monitoring/audit/records.hpp"
#include "apps/http/monitoring/own_calls.hpp"
#include "base/json_writer.hpp"
#include "storage/remote/transfer.hpp"
#include "storage/remote/url.hpp"

namespace henge::http {
namespace {

constexpr Millis kFeedPatience = 30s;
constexpr const char* kFeedContentType = "application/json";

/// Its id is not the datasource's name, so that it replaces no supervisor of another type.
std::string supervisorSpecOf(const RecordFeed& feed) {
  constexpr std::string_view kOfMetrics =
      R"(["metric", "node", "datasource", "type", "outcome", "le", "status",
      "source", "reason", "supervisor", "state", "role", "kind", "cache", "feed",
      {"type": "double", "name": "value"}])";
  constexpr std::string_view kOfAudit = R"(["kind", "caller", "address", "node", "id", "type", "datasources",
      "outcome", "error", "text", "parameters", "method", "path", "comment", "answer", "before", "after", "answeredBy",
      {"type": "double", "name": "durationMs"}, {"type": "long", "name": "bytes"},
      {"type": "long", "name": "status"}, {"type": "long", "name": "count"}])";
  JsonWriter out;
  out.beginObject().key("type").text("push").key("id").text(feed.datasource + "-feed");
  out.key("spec").beginObject().key("dataSchema").beginObject().key("dataSource").text(feed.datasource);
  out.key("timestampSpec").token(R"({"column": "time", "format": "iso"})");
  out.key("granularitySpec").token(R"({"segmentGranularity": "day", "rollup": false})");
  out.key("dimensionsSpec").beginObject().key("dimensions");
  out.token(feed.records == RecordFeed::Records::Metrics ? kOfMetrics : kOfAudit);
  return out.endObject().endObject().endObject().endObject().take();
}

/// Blocks.
Response postToCluster(const RemoteCluster& cluster, const std::string& path, const Parcel& parcel,
                       const WorkContext& work) {
  TransferRequest request{.url = cluster.url + path,
                          .followsRedirects = false,
                          .method = "POST",
                          .body = parcel.body,
                          .contentType = kFeedContentType,
                          .authorities = cluster.authority};
  if (!cluster.token.empty()) {
    request.headers.push_back("Authorization: Bearer " + cluster.token);
  }
  if (!parcel.idempotencyKey.empty()) {
    request.headers.push_back("Idempotency-Key: " + parcel.idempotencyKey);
  }
  Transfer transfer(request, kFeedPatience, work);
  return {transfer.readAll(), static_cast<unsigned>(transfer.status())};
}

void postToTarget(Gateway& gateway, const FeedTarget& target, const std::string& path,
                  const std::shared_ptr<const Parcel>& parcel, const std::stop_token& cancellation,
                  const std::function<void(Response)>& then) {
  if (!target.cluster) {
    Request request{"POST", {}, {}, parcel->body};
    request.contentType = kFeedContentType;
    request.idempotencyKey = parcel->idempotencyKey;
    callOwnRoute(gateway, std::move(request), path, kFeedPatience, then);
    return;
  }
  const auto& services = gateway.services();
  // It has a thread for each job, so a silent cluster holds up nothing else.
  gateway.offload(
      services.runtime.queries(),
      [cluster = *target.cluster, path, parcel, work = services.ingestion(cancellation).work] {
        return postToCluster(cluster, path, *parcel, work);
      },
      [then](Result<Response> reply) {
        then(reply.ok() ? std::move(reply.value()) : Response{reply.error().what(), 503});
      });
}

/// Whatever answers at the cluster's URL may quote the request's headers.
Error failureIn(const FeedTarget& target, const Response& reply, ErrorKind kind) {
  auto message = errorMessageIn(reply.body);
  const auto& token = target.cluster ? target.cluster->token : std::string();
  message.resize(std::min(message.size(), token.empty() ? std::string::npos : message.find(token)));
  return {kind, fmt::format("{} ({})", excerpt(messageWithoutSecrets(message, "", ""), kKiB), reply.status)};
}

Result<Done> outcomeOfPush(const FeedTarget& target, const Response& reply) {
  if (reply.status == 200) {
    return Done();
  }
  const bool isFinal = reply.status == 413 || reply.status == 422;
  return failureIn(target, reply, isFinal ? ErrorKind::InvalidInput : ErrorKind::Unavailable);
}

}  // namespace

void FeedTarget::push(Gateway& gateway, const std::shared_ptr<const Parcel>& parcel,
                      const std::stop_token& cancellation, const Callback<Done>& then) const {
  const auto send = std::bind_front(postToTarget, std::ref(gateway), *this);
  const auto sendEvents =
      std::bind_front(send, "/v1/post/" + encodeUrlPart(feed.datasource), parcel, cancellation);
  const auto conclude = [target = *this, then](const Response& reply) { then(outcomeOfPush(target, reply)); };
  const auto supervised = [target = *this, sendEvents, conclude, then](const Response& reply) {
    reply.status == 200 ? sendEvents(conclude) : then(failureIn(target, reply, ErrorKind::Unavailable));
  };
  sendEvents([send, conclude, supervised, cancellation, feed = feed](const Response& reply) {
    if (reply.status == 400 && reply.body.find("has no supervisor of type push") != std::string::npos) {
      send("/druid/indexer/v1/supervisor", std::make_shared<const Parcel>(supervisorSpecOf(feed)),
           cancellation, supervised);
    } else {
      conclude(reply);
    }
  });
}

}  // namespace henge::http
