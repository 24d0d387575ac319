// The clients that send events: a Kafka producer, pushers, and people who load files over the streams.
#pragma once

#include "tests/simulation/readers.hpp"

namespace henge::simulation {

/// Those of one datasource and its supervisor. They go on until stop().
class Writers {
 public:
  /// Unless `mayFailTasks`, every load must succeed.
  Writers(World& world, Cluster& cluster, Ledger& ledger, Readers& readers, StreamKind kind,
          bool mayFailTasks)
      : world_(world),
        cluster_(cluster),
        ledger_(ledger),
        readers_(readers),
        kind_(kind),
        mayFailTasks_(mayFailTasks) {}

  /// Posts the supervisor with groups and replicas by the dice, until that succeeds.
  void supervise();
  void suspendFor(Millis time);
  void start();
  void stop() { isStopped_ = true; }

  /// Whether all that was begun has had its final answer.
  [[nodiscard]] bool isIdle() const { return underWay_ == 0; }

 private:
  struct PushTry {
    std::size_t source = 0;
    std::size_t firstEvent = 0;
    MessageBatch batch;
  };

  template <class Message>
  void insist(const Message& message, const Action& then);
  int anyHour() { return static_cast<int>(world_.dice.below(3)); }
  void produce();
  void pushNext(std::size_t source, bool hasKeys);
  void push(const PushTry& push);
  void hear(const PushTry& push, Result<PushOutcome> outcome);
  void load();
  void follow(const TaskId& task, std::size_t source);

  World& world_;
  Cluster& cluster_;
  Ledger& ledger_;
  Readers& readers_;
  StreamKind kind_;
  bool mayFailTasks_;
  bool isStopped_ = false;
  int underWay_ = 0;
  /// The sources, by partition.
  std::vector<std::size_t> partitions_;
};

}  // namespace henge::simulation
