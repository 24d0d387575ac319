// The actors that run in this process, so that they can be listed and stopped. Thread-safe.
#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>

#include "actors/runtime/runtime.hpp"

namespace henge {

class Roster {
 public:
  /// `mailbox` must live until remove(). False if the runtime is shutting down.
  bool add(ActorInfo actor, const std::atomic<std::uint64_t>& mailbox) {
    const std::scoped_lock lock(mutex_);
    const auto* identity = actor.actor.address.get();
    actors_.emplace(identity, Entry{std::move(actor), &mailbox, ++births_});
    return !closed_;
  }

  void remove(const void* actor) {
    const std::scoped_lock lock(mutex_);
    actors_.erase(actor);
    changed_.notify_all();
  }

  /// Oldest first.
  std::vector<ActorInfo> list() {
    const std::scoped_lock lock(mutex_);
    std::vector<ActorInfo> listed;
    for (const auto& [identity, entry] : actors_) {
      listed.push_back(entry.info);
      listed.back().number = entry.number;
      listed.back().mailbox = *entry.mailbox;
    }
    std::ranges::sort(listed, {}, &ActorInfo::number);
    return listed;
  }

  void stopAll() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    for (const auto& [identity, entry] : actors_) {
      stopActor(entry.info.actor);
    }
  }

  void awaitEmpty() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return actors_.empty(); });
  }

 private:
  struct Entry {
    ActorInfo info;
    const std::atomic<std::uint64_t>* mailbox;
    std::uint64_t number;
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<const void*, Entry> actors_;
  std::uint64_t births_ = 0;
  bool closed_ = false;
};

}  // namespace henge
