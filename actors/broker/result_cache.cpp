#include "actors/broker/result_cache.hpp"

#include "base/log.hpp"

namespace henge {
namespace {

/// Each blocks a thread.
constexpr std::size_t kMaxSharedCalls = 16;
constexpr Millis kRestAfterFailure = 2s;

}  // namespace

bool ResultCache::mayCallShared() const {
  return shared_ &&
         (tryAgainAt_ ? sharedCalls_ == 0 && broker_.now() >= *tryAgainAt_ : sharedCalls_ < kMaxSharedCalls);
}

/// A failed call gives the default value.
template <class Call>
void ResultCache::callShared(Call call, std::function<void(ValueOf<Call>)> then) {
  ++sharedCalls_;
  broker_.offload(services_.runtime.queries(), std::move(call),
                  [this, then = std::move(then)](Result<ValueOf<Call>> outcome) {
                    --sharedCalls_;
                    if (outcome.ok()) {
                      if (std::exchange(tryAgainAt_, std::nullopt)) {
                        log::info("Memcached answers again");
                      }
                      then(std::move(outcome.value()));
                      return;
                    }
                    ++sharedFailures_;
                    if (!std::exchange(tryAgainAt_, broker_.now() + kRestAfterFailure)) {
                      log::warning("{}. Queries run without it", outcome.error().what());
                    }
                    then({});
                  });
}

void ResultCache::get(const Digest& key, const Found& then) {
  const auto answer = [this, then, answered = std::make_shared<bool>()](std::optional<Blob> found) {
    if (std::exchange(*answered, true)) {
      return;
    }
    ++(found ? hits_ : misses_);
    then(std::move(found));
  };
  if (auto found = own_.get(key); found || !mayCallShared()) {
    answer(std::move(found));
    return;
  }
  // The client's own timeouts do not cover looking up a host name, or a server that trickles.
  const auto patience = broker_.after(Memcached::kTimeout, [answer] { answer(std::nullopt); });
  callShared([shared = shared_, key] { return shared->get(key); },
             [this, key, answer, patience](std::optional<Blob> found) {
               broker_.cancel(patience);
               if (found) {
                 ++sharedHits_;
                 own_.put(key, *found);
               }
               answer(std::move(found));
             });
}

void ResultCache::put(const Digest& key, const Blob& answer) {
  own_.put(key, answer);
  if (mayCallShared()) {
    const auto write = [shared = shared_, key, answer] {
      shared->put(key, answer);
      return true;
    };
    callShared(write, [this](bool written) { sharedWrites_ += written ? 1 : 0; });
  }
}

Status ResultCache::status() const {
  Status figures{{"resultCacheHits", std::to_string(hits_)}, {"resultCacheMisses", std::to_string(misses_)}};
  if (shared_) {
    figures.emplace_back("memcachedHits", std::to_string(sharedHits_));
    figures.emplace_back("memcachedWrites", std::to_string(sharedWrites_));
    figures.emplace_back("memcachedFailures", std::to_string(sharedFailures_));
  }
  return figures;
}

}  // namespace henge
