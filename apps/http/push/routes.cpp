// The routes of Tranquility's server, whose errors are plain text.
#include "apps/http/push/routes.hpp"

#include "apps/http/push/delivery.hpp"
#include "apps/http/push/intake.hpp"
#include "base/json_writer.hpp"

namespace henge::http {
namespace {

constexpr std::string_view kNothingStored = "This request stored nothing";

Response pushRefusal(unsigned status, std::string_view reason,
                     std::string_view whatIsStored = kNothingStored) {
  Response response{.body = fmt::format("{}\n{}.\n", excerpt(reason, 4 * kKiB), whatIsStored),
                    .status = status,
                    .contentType = "text/plain; charset=utf-8"};
  if (status == 503) {
    response.headers.emplace_back("Retry-After", "1");
  }
  return response;
}

unsigned statusOfCutting(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::InvalidInput:
      return 400;
    case ErrorKind::ResourceLimit:
      return 413;
    default:
      return 503;
  }
}

/// Delivers the batches of one request, one after another.
class PushRequest : public std::enable_shared_from_this<PushRequest> {
 public:
  PushRequest(Call call, CutPush cut, bool isAsync)
      : call_(std::move(call)), cut_(std::move(cut)), isAsync_(isAsync) {}

  /// A wrong name among several must not leave the others stored, so all are first delivered empty.
  void start() {
    for (const auto& named : cut_.batches) {
      if (const auto allowed = attempt([&] { call_.caller->require(Right::Write, named.first); });
          !allowed.ok()) {
        call_.respond(pushRefusal(403, allowed.error().what()));
        return;
      }
    }
    isChecking_ = cut_.batches.size() > 1;
    deliver(0);
  }

 private:
  void deliver(std::size_t at) {
    if (at == cut_.batches.size()) {
      std::exchange(isChecking_, false) ? deliver(0) : acknowledge();
      return;
    }
    auto& [datasource, batch] = cut_.batches[at];
    deliverPush(call_.gateway, datasource, isChecking_ ? MessageBatch() : std::move(batch),
                std::bind_front(&PushRequest::hear, shared_from_this(), at));
  }

  void hear(std::size_t at, const std::variant<PushOutcome, PushFailure>& result) {
    if (const auto* failure = std::get_if<PushFailure>(&result)) {
      call_.respond(pushRefusal(failure->status, failure->reason, describeStored(at, failure->mayBeStored)));
      return;
    }
    received_ += std::get<PushOutcome>(result).received;
    sent_ += std::get<PushOutcome>(result).sent;
    deliver(at + 1);
  }

  [[nodiscard]] std::string describeStored(std::size_t failed, bool mayBeStored) const {
    const auto* remedy = call_.idempotencyKey.empty()
                             ? "without an Idempotency-Key, a retry may count them twice"
                             : "a retry with the same Idempotency-Key is safe";
    if (failed > 0 && !isChecking_) {
      return fmt::format("The events of the datasources whose names come before [{}] were stored{}; {}",
                         excerpt(cut_.batches[failed].first),
                         mayBeStored ? ", and its own may have been" : "", remedy);
    }
    return mayBeStored ? fmt::format("The events may have been stored; {}", remedy)
                       : std::string(kNothingStored);
  }

  void acknowledge() const {
    JsonWriter out;
    out.beginObject().key("result").beginObject().key("received").count(received_);
    call_.respond({out.key("sent").count(isAsync_ ? 0 : sent_).endObject().endObject().take()});
  }

  const Call call_;
  CutPush cut_;
  /// Changes only the reply: even then it promises that the events are safe.
  const bool isAsync_;
  bool isChecking_ = false;
  std::uint64_t received_ = 0;
  std::uint64_t sent_ = 0;
};

void postEvents(const Call& call, std::string&& body) {
  static const std::map<std::string, bool> kIsAsync{
      {"true", true}, {"1", true}, {"yes", true}, {"false", false}, {"0", false}, {"no", false}, {"", false}};
  call.caller->requireSomeWrite();
  const auto isAsync = kIsAsync.find(lowerCase(call.parameter("async").value_or("")));
  if (isAsync == kIsAsync.end()) {
    call.respond(pushRefusal(400, "The parameter async takes true or false"));
    return;
  }
  const auto key = call.idempotencyKey.empty() ? std::nullopt : std::optional(pushKeyOf(call.idempotencyKey));
  call.gateway.pushIntake().cut(
      {std::move(body), call.contentType, call.contentEncoding}, call.id, key,
      [call, isAsync = isAsync->second](Result<CutPush> cut) {
        cut.ok() ? std::make_shared<PushRequest>(call, std::move(cut.value()), isAsync)->start()
                 : call.respond(pushRefusal(statusOfCutting(cut.error()), cut.error().what()));
      });
}

}  // namespace

std::optional<Response> screenPush(std::size_t memoryBytes, std::string_view path, std::uint64_t bodyBytes) {
  const auto room = PushIntake::roomPerBody(memoryBytes);
  const bool isPush = path == "/v1/post" || path.starts_with("/v1/post/");
  if (isPush && room < kMaxBodyBytes && bodyBytes > room) {
    return pushRefusal(413, pastRoomError(room).what());
  }
  return std::nullopt;
}

std::vector<Route> pushRoutes() {
  return {{"POST", "/v1/post", postEvents, Need::IngestToken, true},
          {"POST", "/v1/post/*", postEvents, Need::WriteDatasource, true}};
}

}  // namespace henge::http
