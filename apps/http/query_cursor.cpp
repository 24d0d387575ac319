#include "apps/http/query_cursor.hpp"

#include "query/cache/cached_form.hpp"

namespace henge::http {

QueryCursor::QueryCursor(InquiryPtr inquiry, Millis timeout, QueryOptions options)
    : gateway_(inquiry->gateway()),
      broker_(gateway_.broker()),
      inquiry_(std::move(inquiry)),
      deadline_(gateway_.now() + timeout),
      options_(options),
      cursor_{gateway_.services().random.next()} {}

void QueryCursor::open(Plan plan, Callback<QueryStart> then) {
  if (*isClosed_) {
    gateway_.after(0ms,
                   [then = std::move(then)] { then(Error(ErrorKind::Cancelled, "The query was closed")); });
    return;
  }
  const auto started = [this, then = std::move(then)](Result<QueryStart> start) {
    if (const auto* opened = start.ok() ? std::get_if<OpenedQuery>(&start.value()) : nullptr) {
      cached_ = opened->cached;
    }
    then(std::move(start));
  };
  const auto timeLeft = std::max<Millis>(deadline_ - gateway_.now(), 1ms);
  gateway_.request(
      broker_,
      OpenQuery{
          std::move(plan), {gateway_.self(), timeLeft, options_}, cursor_, id(), inquiry_->caller().name},
      started, patience());
}

void QueryCursor::fetch(Callback<Chunk> then) {
  if (cached_) {
    gateway_.offload(
        gateway_.services().runtime.drivers(), [cached = *cached_] { return decodeFromCache(cached); },
        std::move(then));
  } else {
    gateway_.request(broker_, FetchRows{cursor_}, std::move(then), patience());
  }
}

void QueryCursor::close() const {
  *isClosed_ = true;
  endQuery();
}

void QueryCursor::endQuery() const {
  gateway_.notify(broker_, CloseCursor{cursor_});
}

void QueryCursor::offerPlace(std::function<void()> whenTaken) const {
  gateway_.request(broker_, OfferPlace{cursor_}, [whenTaken = std::move(whenTaken)](Result<bool> taken) {
    if (taken.ok() && taken.value()) {
      whenTaken();
    }
  });
}

std::function<void()> QueryCursor::closer() const {
  return [address = gateway_.self().address, broker = broker_, cursor = cursor_, isClosed = isClosed_] {
    post(address, [broker, cursor, isClosed](Actor& actor) {
      *isClosed = true;
      actor.notify(broker, CloseCursor{cursor});
    });
  };
}

void cancelQueries(const Call& call, std::function<void(bool found)> then) {
  const auto& caller = *call.caller;
  const CancelQuery cancel{call.id,
                           caller.rights.isClusterAdmin() ? std::nullopt : std::optional(caller.name)};
  call.gateway.askEach(&NodeInfo::broker, cancel, [then = std::move(then)](auto answers) {
    then(std::ranges::any_of(answers,
                             [](auto& answer) { return !answer.second.ok() || answer.second.value(); }));
  });
}

}  // namespace henge::http
