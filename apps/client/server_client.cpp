#include "apps/client/server_client.hpp"

#include "base/json_reader.hpp"
#include "base/long_wait.hpp"
#include "base/text.hpp"
#include "storage/remote/transfer.hpp"

namespace henge::client {
namespace {

constexpr Millis kFailoverPatience = 30s;

/// The refusal of a SQL task holds the error that other routes give.
std::string causeIn(const JsonField& refusal) {
  if (refusal["errorMessage"].present()) {
    return refusal["errorMessage"].text();
  }
  return refusal["error"].isObject() ? causeIn(refusal["error"]) : refusal["error"].text();
}

ErrorKind kindOfRefusal(long status) {
  // Henge's own 500 is damage or a fault, which does not pass.
  if (status == 500) {
    return ErrorKind::Internal;
  }
  return status == 504 ? ErrorKind::Timeout : errorKindOfStatus(status);
}

/// Of a refusal by Henge or by a proxy in front of it.
std::string reasonIn(const std::string& body) {
  auto cause = attempt([&] { return causeIn(JsonDocument(body).root()); });
  return cause.ok() ? cause.value() : excerpt(trim(body.substr(0, body.find('\n'))));
}

/// Throws if it is the caller who was refused, rather than the request.
void checkWelcome(const Transport& transport, const ServerAnswer& answer, const std::string& body) {
  const auto server = transport.shown();
  if (answer.status() == 401 && !transport.hasCredentials()) {
    fail(ErrorKind::Unauthenticated,
         "Henge at [{}] needs a token; give --token-file FILE, or set HENGE_TOKEN", server);
  }
  if (answer.status() == 401) {
    fail(ErrorKind::Unauthenticated, "Henge at [{}] does not accept the token: {}", server, reasonIn(body));
  }
  if (answer.status() == 403) {
    fail(ErrorKind::Forbidden, "Henge at [{}] does not allow this: {}", server, reasonIn(body));
  }
  if (answer.status() == 429) {
    const auto seconds = answer.header("Retry-After");
    fail(ErrorKind::TooMany, "Henge at [{}] asks you to try again {}: {}", server,
         seconds.empty() ? "later" : fmt::format("in {} s", excerpt(seconds)), reasonIn(body));
  }
}

}  // namespace

std::unique_ptr<ServerAnswer> ServerClient::open(const ServerCall& call) {
  return openUnless(cancellation_, call);
}

std::string ServerClient::send(const char* method, const std::string& path, std::string_view body,
                               Millis timeout) {
  const SystemClock clock;
  const ServerCall call{method, path, body, timeout};
  for (std::optional<SteadyTime> firstFailure;; pause(500ms)) {
    auto answer = attempt([&] { return open(call)->rest(); });
    firstFailure = firstFailure.value_or(clock.steady());
    if (answer.ok() || !hasAnswered_ || !mayPass(answer.error()) ||
        clock.steady() >= *firstFailure + kFailoverPatience) {
      return std::move(answer.value());
    }
  }
}

std::optional<std::string> ServerClient::tryToUndo(const char* method, const std::string& path) {
  auto answer = attempt([&] { return openUnless({}, {method, path, {}, 10s})->rest(); });
  return answer.ok() ? std::optional(std::move(answer.value())) : std::nullopt;
}

void ServerClient::pause(Millis duration) const {
  sleepUnlessStopped(duration, cancellation_);
  throwIfCancelled();
}

void ServerClient::throwIfCancelled() const {
  if (cancellation_.stop_requested()) {
    fail(ErrorKind::Cancelled, "Cancelled");
  }
}

std::unique_ptr<ServerAnswer> ServerClient::openUnless(const std::stop_token& cancellation,
                                                       const ServerCall& call) {
  auto opened = attempt([&] { return transport_->open(call, cancellation); });
  if (!opened.ok() && opened.error().kind() == ErrorKind::Unavailable && !hasAnswered_) {
    fail(ErrorKind::Unavailable, "{}. Check that `henge serve` runs there, or give --url",
         opened.error().what());
  }
  auto answer = std::move(opened.value());
  const auto status = answer->status();
  if (status / 100 == 2) {
    hasAnswered_ = true;
    return answer;
  }
  const auto body = answer->rest();
  checkWelcome(*transport_, *answer, body);
  // Tranquility's route refuses in plain text.
  if (call.path.starts_with("/v1/post") && !body.empty()) {
    throw Error(kindOfRefusal(status), std::string(trim(body)));
  }
  auto message = attempt([&] { return causeIn(JsonDocument(body).root()); });
  if (!message.ok()) {
    fail(errorKindOfStatus(status), "[{}] answers with status {}, and not as Henge does; check --url",
         transport_->shown(), status);
  }
  throw Error(kindOfRefusal(status), message.value());
}

}  // namespace henge::client
