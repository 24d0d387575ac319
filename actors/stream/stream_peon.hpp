// Holds one replica of a group's rows. It follows a leader, or leads and answers queries on the rows until
// they are handed off. A follower may become the leader; a leader only ends.
//
//   batches -> open generation -> persist -> seal -> merge, upload -> commit with offsets -> release
#pragma once

#include "actors/stream/leader.hpp"
#include "actors/stream/tether.hpp"

namespace henge {

class StreamPeon final : public Actor {
 public:
  using Speaks = StreamPeonProtocol;

  /// What it gets from its worker.
  struct Host {
    Ref<WorkerProtocol> worker;
    Colleagues colleagues;
    Ref<OverlordProtocol> overlord;
    DiskId disk;
    /// Null for Kafka.
    std::shared_ptr<PushLog> log;
  };

  StreamPeon(const Services& services, Host host, const StartStream& order);

  void start() override { tether_.tie(setting_.order.owner); }

  void on(OpenFragment message, const Reply<RemoteCursor>& reply);
  [[nodiscard]] LentRows on(LendLiveRows message) const;
  [[nodiscard]] LiveRows on(DescribeLiveRows message) const;
  void on(ReportAgain message);
  void on(CoordinatorChanged message);
  [[nodiscard]] PeonState on(DescribePeon message) const;
  [[nodiscard]] StreamProgress on(GetProgress message) const;
  void on(Persist message);
  void on(HandOff message);
  [[nodiscard]] LiveRejects on(ReadLiveRejects message) const;
  void on(Lead message, const Reply<Done>& reply);
  void on(Follow message, const Reply<LogRange>& reply);
  void on(ApplyStep message, const Reply<Version>& reply);
  void on(Push message, const Reply<PushOutcome>& reply);

  [[nodiscard]] std::string label() const override {
    return fmt::format("{}/{}", setting_.name(), setting_.order.stream.group);
  }
  [[nodiscard]] Status status() const override;

 private:
  /// Runs `action` once a follower's earlier work is done. What it throws goes to the requester.
  template <class T>
  void inTurn(const Reply<T>& reply, std::function<void()> action);
  /// The next action waits until `then` has run.
  template <class Work>
  void offloadInTurn(Work work, Callback<ValueOf<Work>> then);
  void takeTurns();

  const Ref<WorkerProtocol> worker_;
  PeonSetting setting_;
  Replica replica_;
  /// Null unless it leads.
  std::unique_ptr<Leader> leader_;
  Tether tether_{setting_};

  /// The one that it leads or last followed.
  std::optional<Version> epoch_;
  /// Null unless it follows.
  std::optional<std::uint64_t> stepsApplied_;
  /// Bounded by leaders, which send one request at a time.
  std::deque<std::function<void()>> turns_;
  bool isAtWork_ = false;
};

}  // namespace henge
