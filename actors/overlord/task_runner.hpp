// Takes one attempt at a batch task through its steps, and stops when the task has ended or the attempt is
// lost. The overlord starts another for a task that is still running. The peons end with this actor.
// A change of coordinator costs no attempt.
//
//   flush streams -> begin attempt -> peons load, in rounds -> historicals stage -> commit -> brokers switch
#pragma once

#include "actors/colleagues.hpp"
#include "actors/services.hpp"

namespace henge {

class TaskRunner final : public Actor {
 public:
  using Speaks = Protocol<>;

  TaskRunner(Services services, Colleagues colleagues, Ref<OverlordProtocol> overlord,
             std::vector<NodeInfo> workers, TaskEntry task);

  void start() override;

  [[nodiscard]] std::string label() const override { return task_.id.value; }
  [[nodiscard]] Status status() const override {
    return {{"task", task_.id.value}, {"peons", std::to_string(peons_.size())}};
  }

 private:
  struct Peon {
    NodeInfo node;
    Ref<BatchPeonProtocol> actor{};
    Ticket watch{};
    std::uint64_t knownNotes = 0;
    /// Of this round.
    std::optional<LoadOutcome> outcome{};
  };

  /// A callback that goes on with `next`, or gives the attempt up. It does neither once the outcome is known.
  template <class Next>
  auto then(std::string_view step, Next next);
  void giveUp(std::string_view reason);
  void note(std::string_view line);
  void report();
  /// Notes only the first of a run.
  void noteFullDisk(const Error& error);

  void flushStreams(std::set<std::string> datasources);
  void beginAttempt();
  void fetchLookups(LoadOrder order, std::set<std::string> names);
  void startPeons(const LoadOrder& order);
  void runRound(std::vector<LoadOrder> orders);
  void follow(std::size_t index);
  void takeNews(std::size_t index, LoadNews news);
  void gather();
  void conclude(LoadOutcome outcome);
  void stage(const StageSegments& message, const LoadOutcome& outcome);
  void end(LoadOutcome outcome);
  void commitEnd(const Commit& commit);
  void stageAgain(const Commit& commit);
  void finish(Result<Record> record);

  /// A copy, since it may outlive the overlord for a moment.
  const Services services_;
  Colleagues colleagues_;
  Ref<OverlordProtocol> overlord_;
  TaskEntry task_;
  /// In the order of TaskProgress::peons and of the shares.
  std::vector<Peon> peons_;
  std::vector<LoadOrder> orders_;
  bool isConcluded_ = false;
  /// Since when the step under way has waited for room on a disk.
  std::optional<SteadyTime> fullSince_;
  /// What historicals have loaded for the commit.
  std::optional<StageSegments> staged_;
};

}  // namespace henge
