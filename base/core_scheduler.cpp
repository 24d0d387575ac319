#include "base/core_scheduler.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/lane_job.hpp"

namespace henge {

void CoreScheduler::Claim::submit(std::function<void()> job) {
  scheduler_.update([&] { jobs_.push_back(std::move(job)); });
}

void CoreScheduler::Claim::giveWay() {
  if (!scheduler_.contended_ || driver_.load() != std::this_thread::get_id()) {
    return;
  }
  // Some morsels take microseconds, which is too little to take a lock for.
  if (const auto now = scheduler_.clock_.steady(); std::exchange(lastAsked_, now) != now) {
    scheduler_.update([] {});
  }
  if (mayDrive_) {
    return;
  }
  std::unique_lock lock(scheduler_.mutex_);
  scheduler_.chargeTime();
  paused_ = true;
  resumed_.wait_for(lock, cancellation_, scheduler_.longestPause_, [this] { return mayDrive_.load(); });
  scheduler_.chargeTime();
  paused_ = false;
}

CoreScheduler::Driving::Driving(const std::shared_ptr<Claim>& claim) : claim_(*claim) {
  auto& scheduler = claim->scheduler_;
  scheduler.update([&] {
    claim->driver_ = std::this_thread::get_id();
    if (std::ranges::find(scheduler.claims_, claim) == scheduler.claims_.end()) {
      scheduler.claims_.push_back(claim);
    }
  });
}

CoreScheduler::Driving::~Driving() {
  claim_.scheduler_.update([&] { claim_.driver_ = std::thread::id(); });
}

std::size_t CoreScheduler::pausedClaims() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count_if(claims_, [](const auto& claim) { return claim->paused_; });
}

void CoreScheduler::update(const std::function<void()>& change) {
  std::unique_lock lock(mutex_);
  chargeTime();
  change();
  auto helpers = dealCores();
  lock.unlock();
  for (auto& helper : helpers) {
    pool_.submit(std::move(helper));
  }
}

void CoreScheduler::chargeTime() {
  const auto now = clock_.steady();
  const auto passed = now - std::exchange(chargedUntil_, now);
  for (const auto& claim : claims_) {
    claim->spent_ += passed * (claim->helpers_ + (claim->hasDriver() && !claim->paused_ ? 1 : 0));
  }
}

std::vector<std::function<void()>> CoreScheduler::dealCores() {
  for (const auto& claim : claims_) {
    std::erase_if(claim->jobs_, LaneJob::isSpent);
  }
  std::erase_if(claims_, [](const auto& claim) {
    return !claim->hasDriver() && claim->helpers_ == 0 && claim->jobs_.empty();
  });
  contended_ = claims_.size() > 1;
  const auto rankOf = [](const auto& claim) {
    return std::pair(claim->priority_, -(claim->spent_ / kSlice));
  };
  std::ranges::stable_sort(claims_, std::greater(), rankOf);
  // Cores that worse claims are using count as free: those stop at the end of their morsels.
  auto free = static_cast<std::ptrdiff_t>(pool_.lanes());
  std::vector<std::function<void()>> helpers;
  for (auto first = claims_.begin(); first != claims_.end();) {
    const std::span equals(first, std::ranges::upper_bound(claims_, rankOf(*first), std::greater(), rankOf));
    first += std::ssize(equals);
    // Two queries on a core each do more than they would in turn on both.
    for (const auto& claim : equals) {
      claim->mayDrive_ = free > 0;
      if (claim->mayDrive_ && claim->paused_) {
        claim->resumed_.notify_one();
      }
      free -= claim->hasDriver() ? 1 : 0;
    }
    for (const auto& claim : equals) {
      for (free -= claim->helpers_; free > 0 && !claim->jobs_.empty(); --free, claim->jobs_.pop_front()) {
        ++claim->helpers_;
        helpers.emplace_back([this, claim, job = std::move(claim->jobs_.front())] {
          job();
          const JobEnding ending;
          update([&] { --claim->helpers_; });
        });
      }
    }
  }
  return helpers;
}

}  // namespace henge
