#include "apps/http/cluster_facts.hpp"

#include "apps/http/work_states.hpp"

namespace henge::http {
namespace {

class FactGathering : public std::enable_shared_from_this<FactGathering> {
 public:
  FactGathering(Gateway& gateway, Millis timeout, Callback<ClusterFacts> then)
      : gateway_(gateway),
        queryTimeout_(timeout),
        timeout_(std::min<Millis>(timeout, kRequestTimeout)),
        then_(std::move(then)) {}

  void start(const Ref<BrokerProtocol>& broker, const sql::NamedTables& named) {
    const auto asking = attempt([&] { ask(broker, named); });
    asking.ok() ? answered() : finish(asking.error());
  }

 private:
  void ask(const Ref<BrokerProtocol>& broker, const sql::NamedTables& named) {
    const auto names = [&](std::string_view table) { return named.has(sql::kSystemSchema, table); };
    const bool wantsAll = named.has(sql::kInformationSchema, "COLUMNS");
    // With time to spare, so that the broker can name a peon that is silent.
    gateway_.request(
        broker, DescribeDatasources{wantsAll ? std::nullopt : std::optional(named.names()), queryTimeout_},
        into(facts_.descriptions), queryTimeout_ + 2s);
    facts_.nodes = gateway_.directory().nodes;
    if (names("segments") || names("servers") || names("server_segments")) {
      gateway_.request(gateway_.coordinator(), ListSegments{},
                       into(facts_.segments, names("segments") ? &FactGathering::askPeons : nullptr),
                       timeout_);
    }
    if (names("tasks")) {
      gateway_.request(gateway_.overlord(),
                       ListTasks{gateway_.services().runtime.clock().now() - kRecentTasks},
                       into(facts_.tasks), timeout_);
    }
    if (names("supervisors")) {
      gatherSupervisors(gateway_, into(facts_.supervisors));
    }
  }

  void askPeons() {
    for (const auto& [datasource, streams] : facts_.segments.streams) {
      for (const auto& stream : streams) {
        const auto store = into(facts_.liveRows[stream.key]);
        const auto unlessEnded = [store](Result<LiveRows> rows) {
          store(rows.ok() || rows.error().kind() != ErrorKind::Unavailable ? std::move(rows) : LiveRows());
        };
        gateway_.request(stream.peon, DescribeLiveRows{stream.firstGeneration}, unlessEnded, timeout_);
      }
    }
  }

  /// One more answer to wait for. `next` may ask for others.
  template <class T>
  Callback<T> into(T& place, void (FactGathering::*next)() = nullptr) {
    ++unanswered_;
    return [this, alive = shared_from_this(), &place, next](Result<T> answer) {
      if (!answer.ok()) {
        finish(answer.error());
        return;
      }
      place = std::move(answer.value());
      if (next != nullptr) {
        (this->*next)();
      }
      answered();
    };
  }

  void answered() {
    if (--unanswered_ == 0) {
      finish(std::move(facts_));
    }
  }

  void finish(Result<ClusterFacts> outcome) {
    if (const auto then = std::exchange(then_, nullptr)) {
      then(std::move(outcome));
    }
  }

  Gateway& gateway_;
  /// The broker may have to wait out a failover.
  Millis queryTimeout_;
  Millis timeout_;
  Callback<ClusterFacts> then_;
  ClusterFacts facts_;
  /// The asking counts as one.
  std::size_t unanswered_ = 1;
};

}  // namespace

void ClusterFacts::restrictTo(const Caller& caller, std::string_view target) {
  const auto isHidden = [&](const std::string& datasource) { return !caller.mayRead(datasource); };
  std::erase_if(descriptions.datasources, [&](const auto& entry) {
    return isHidden(entry.first) && !(entry.first == target && caller.may(Right::Write, target));
  });
  std::erase_if(segments.published,
                [&](const ListedSegment& segment) { return isHidden(segment.datasource); });
  std::erase_if(liveRows, [&](const auto& entry) { return isHidden(entry.first.datasource); });
  std::erase_if(tasks, [&](const ListedTask& listed) { return !caller.maySee(listed.task); });
  std::erase_if(supervisors, [&](const SupervisorReport& report) {
    return isHidden(report.supervisor.stream.datasource);
  });
  showsServers = caller.rights.has(Privilege::Monitor);
}

void gatherFacts(Gateway& gateway, const Ref<BrokerProtocol>& broker, const sql::NamedTables& named,
                 Millis timeout, Callback<ClusterFacts> then) {
  std::make_shared<FactGathering>(gateway, timeout, std::move(then))->start(broker, named);
}

}  // namespace henge::http
