#include "apps/http/push/delivery.hpp"

#include "apps/http/push/leaders.hpp"
#include "ingest/parse/transform_limit.hpp"

namespace henge::http {
namespace {

/// How long a push waits for a leader that is starting or moving.
constexpr Millis kLeaderPatience = 10s;
constexpr Millis kLeaderPause = 50ms;
/// A leader says Busy well before this, unless it is parsing the push.
constexpr Millis kPushTimeout = 2min;

class Delivery : public std::enable_shared_from_this<Delivery> {
 public:
  Delivery(Gateway& gateway, std::string datasource, MessageBatch events, Delivered then)
      : gateway_(gateway),
        datasource_(std::move(datasource)),
        events_(std::move(events)),
        then_(std::move(then)) {}

  void start() {
    gateway_.pushLeaders().find(datasource_, std::bind_front(&Delivery::send, shared_from_this()));
  }

 private:
  void send(Result<PushPeons> peons) {
    if (!peons.ok()) {
      // Tranquility's status for a datasource that it does not know.
      peons.error().kind() == ErrorKind::NotFound ? giveUp(400, peons.error().what())
                                                  : retry(peons.error().what());
      return;
    }
    supervisor_ = peons.value().supervisor.value;
    if (events_.messages.empty()) {
      then_(PushOutcome());
    } else if (const auto leader = gateway_.pushLeaders().choose(peons.value(), events_.pushKey())) {
      gateway_.request(leader, Push{events_}, std::bind_front(&Delivery::hear, shared_from_this()),
                       kPushTimeout);
    } else {
      retry(fmt::format("No peon of supervisor [{}] is ready for pushes; its status says why", supervisor_));
    }
  }

  void hear(Result<PushOutcome> outcome) {
    if (!outcome.ok()) {
      hearError(outcome.error());
      return;
    }
    using enum PushOutcome::Verdict;
    switch (outcome.value().verdict) {
      case Taken:
      case TakenBefore:
        return then_(outcome.value());
      case KeyReused:
        mayBeStored_ = false;
        return giveUp(422, "The Idempotency-Key was used before for other events; give each body its own");
      case Busy:
        return giveUp(503, fmt::format("Supervisor [{}] is overloaded", supervisor_));
      case Replaying:
        return giveUp(
            503, fmt::format("Supervisor [{}] is replaying its push log; its status says how much is left",
                             supervisor_));
      case Suspended:
        gateway_.pushLeaders().forget(datasource_);
        return giveUp(503, fmt::format("Supervisor [{}] is suspended", supervisor_));
      case Moved:
        gateway_.pushLeaders().forget(datasource_);
        return retry(fmt::format("Supervisor [{}] is changing its peons", supervisor_));
    }
  }

  void hearError(const Error& error) {
    if (isTransient(error)) {
      gateway_.pushLeaders().forget(datasource_);
      mayBeStored_ = true;
      events_.pushKey() ? retry(error.what()) : giveUp(503, error.what());
    } else if (error.kind() == ErrorKind::InvalidInput) {
      giveUp(400, error.what());
    } else if (isPastTransformLimit(error)) {
      giveUp(413, error.what());
    } else {
      const bool isFault = error.kind() == ErrorKind::Internal || error.kind() == ErrorKind::Corrupt;
      giveUp(isFault ? 500 : 503, error.what());
    }
  }

  void retry(std::string reason) {
    if (gateway_.now() < deadline_) {
      gateway_.after(kLeaderPause, std::bind_front(&Delivery::start, shared_from_this()));
    } else {
      giveUp(503, std::move(reason));
    }
  }

  void giveUp(unsigned status, std::string reason) {
    then_(PushFailure{status, std::move(reason), mayBeStored_});
  }

  Gateway& gateway_;
  const std::string datasource_;
  const MessageBatch events_;
  const Delivered then_;
  const SteadyTime deadline_ = gateway_.now() + kLeaderPatience;
  std::string supervisor_;
  bool mayBeStored_ = false;
};

}  // namespace

void deliverPush(Gateway& gateway, std::string datasource, MessageBatch events, Delivered then) {
  std::make_shared<Delivery>(gateway, std::move(datasource), std::move(events), std::move(then))->start();
}

}  // namespace henge::http
