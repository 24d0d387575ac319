#include "apps/http/query_cursor.hpp"

#include "actors/cursors.hpp"
#include "apps/http/traffic/traffic.hpp"
#include "query/cache/cached_form.hpp"

namespace henge::http {

QueryCursor::QueryCursor(InquiryPtr inquiry, Millis timeout, QueryOptions options)
    : gateway_(inquiry->gateway()),
      inquiry_(std::move(inquiry)),
      deadline_(gateway_.now() + timeout),
      options_(options),
      link_(std::make_shared<Link>(Link{.cursor = {gateway_.services().random.next()}})) {}

void QueryCursor::Link::endQuery(Actor& gateway) const {
  if (broker) {
    gateway.notify(broker, CloseCursor{cursor});
  }
}

void QueryCursor::Link::close(Actor& gateway, const Error& reason) {
  closedFor = closedFor.value_or(reason);
  endQuery(gateway);
}

template <class T>
bool QueryCursor::refuseIfClosed(const Callback<T>& then) const {
  if (link_->closedFor) {
    gateway_.after(0ms, [then, reason = *link_->closedFor] { then(reason); });
  }
  return link_->closedFor.has_value();
}

void QueryCursor::admit(const Plan& plan, Callback<Done> then) {
  auto& pools = gateway_.traffic().pools;
  auto candidates = attempt([&] {
    inquiry_->admit(plan);
    auto brokers = pools.candidatesFor(inquiry_->route());
    // Last, so that a query that is refused for anything else uses up nothing.
    inquiry_->takePlace(patience(), [link = link_, &gateway = gateway_](const Error& reason) {
      link->close(gateway, reason);
    });
    return brokers;
  });
  if (!candidates.ok()) {
    gateway_.after(0ms, [then = std::move(then), refusal = candidates.error()] { then(refusal); });
    return;
  }
  pools.chooseLeastLoaded(
      std::move(candidates.value()), [this, then = std::move(then)](const PoolBroker& chosen) {
        link_->broker = chosen.broker;
        inquiry_->record().answeredBy = fmt::format("pool={}; node={}", chosen.pool, chosen.node.value);
        then(Done());
      });
}

void QueryCursor::open(Plan plan, Callback<QueryStart> then) {
  if (refuseIfClosed(then)) {
    return;
  }
  const auto started = [this, then = std::move(then)](Result<QueryStart> start) {
    if (const auto* opened = start.ok() ? std::get_if<OpenedQuery>(&start.value()) : nullptr) {
      cached_ = opened->cached;
    }
    then(std::move(start));
  };
  const auto timeLeft = std::max<Millis>(deadline_ - gateway_.now(), 1ms);
  gateway_.request(link_->broker,
                   OpenQuery{std::move(plan),
                             {gateway_.self(), timeLeft, options_},
                             link_->cursor,
                             id(),
                             inquiry_->caller().name},
                   started, patience());
}

void QueryCursor::fetch(Callback<Chunk> then) {
  if (cached_) {
    gateway_.offload(
        gateway_.services().runtime.drivers(), [cached = *cached_] { return decodeFromCache(cached); },
        std::move(then));
  } else if (!refuseIfClosed(then)) {
    gateway_.request(link_->broker, FetchRows{link_->cursor}, std::move(then), patience());
  }
}

void QueryCursor::close() const {
  link_->close(gateway_, queryCancelled());
}

void QueryCursor::endQuery() const {
  link_->endQuery(gateway_);
}

void QueryCursor::offerPlace(std::function<void()> whenTaken) const {
  if (!link_->broker) {
    return;
  }
  gateway_.request(link_->broker, OfferPlace{link_->cursor},
                   [whenTaken = std::move(whenTaken)](Result<bool> taken) {
                     if (taken.ok() && taken.value()) {
                       whenTaken();
                     }
                   });
}

std::function<void()> QueryCursor::closer() const {
  return [address = gateway_.self().address, link = link_] {
    post(address, [link](Actor& gateway) { link->close(gateway, queryCancelled()); });
  };
}

void cancelQueries(const Call& call, std::function<void(bool found)> then) {
  const auto& caller = *call.caller;
  const CancelQuery cancel{call.id,
                           caller.rights.isClusterAdmin() ? std::nullopt : std::optional(caller.name)};
  auto& gateway = call.gateway;
  gateway.askEach(&NodeInfo::broker, cancel, [&gateway, cancel, then = std::move(then)](auto ofBrokers) {
    const bool wasRunning = std::ranges::any_of(
        ofBrokers, [](auto& answer) { return !answer.second.ok() || answer.second.value(); });
    gateway.askEach(&NodeInfo::gateway, cancel, [wasRunning, then](auto ofGateways) {
      then(wasRunning || std::ranges::any_of(ofGateways, [](auto& answer) {
             return answer.second.ok() && answer.second.value();
           }));
    });
  });
}

}  // namespace henge::http
