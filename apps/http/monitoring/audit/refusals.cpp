#include "apps/http/monitoring/audit/refusals.hpp"

#include "apps/http/monitoring/monitor.hpp"

namespace henge::http {
namespace {

constexpr Millis kRefusalPeriod = 10s;
constexpr std::uint64_t kRecordsPerSender = 20;
constexpr std::uint64_t kRecordsPerPeriod = 200;
constexpr std::size_t kMaxExpected = 1024;

}  // namespace

unsigned refusalStatusOf(const Response& response) {
  const auto hasSqlState = [&](std::string_view state) {
    return response.status == 500 &&
           response.body.find(fmt::format(R"("sqlState":"{}")", state)) != std::string::npos;
  };
  if (response.status == 401 || response.status == 403 || response.status == 429) {
    return response.status;
  }
  if (hasSqlState("28000")) {
    return 401;
  }
  return hasSqlState("42501") ? 403 : 0;
}

void Refusals::note(RequestRecord refusal) {
  ++counts_[refusal.status];
  if (refusal.status == 429) {
    return;
  }
  if (refusal.status == 403 && !expected_.empty()) {
    if (const auto query = std::ranges::find(expected_, excerpt(errorMessageIn(refusal.answer)));
        query != expected_.end()) {
      expected_.erase(query);
      return;
    }
  }
  if (admit(refusal.caller, refusal.status)) {
    gateway_.monitor().record(Shelf::Refusals, std::move(refusal));
  }
}

void Refusals::expect(const Error& error) {
  expected_.push_back(excerpt(error.what()));
  // Some replies are never sent.
  if (expected_.size() > kMaxExpected) {
    expected_.pop_front();
  }
}

bool Refusals::admit(const CallerPtr& caller, unsigned status) {
  if (senders_.empty()) {
    gateway_.after(kRefusalPeriod, [this] { endPeriod(); });
  }
  const bool isListed =
      recorded_ < kRecordsPerPeriod || senders_.contains({caller->address, caller->name, status});
  const auto listed = isListed ? caller : std::make_shared<const Caller>();
  auto& sender = senders_[{listed->address, listed->name, status}];
  if (sender.recorded < kRecordsPerSender && recorded_ < kRecordsPerPeriod) {
    ++sender.recorded;
    ++recorded_;
    return true;
  }
  sender.rest.caller = listed;
  sender.rest.status = status;
  ++sender.rest.count;
  return false;
}

void Refusals::endPeriod() {
  recorded_ = 0;
  for (auto& [key, sender] : std::exchange(senders_, {})) {
    if (sender.rest.count > 0) {
      sender.rest.answer = "These refusals were too many to be recorded one by one";
      gateway_.monitor().record(Shelf::Refusals, std::move(sender.rest));
    }
  }
}

}  // namespace henge::http
