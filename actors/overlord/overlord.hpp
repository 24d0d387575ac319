// Compares the catalog's tasks and supervisors with what is running, and starts what is missing. Starting,
// restarting after a crash and changing a spec are all that one step. It outlives a change of coordinator.
// Its runners and supervisors end with it, but the streams' peons go on, and the next overlord adopts them.
#pragma once

#include "actors/long_polls.hpp"
#include "actors/metadata/catalog_follower.hpp"
#include "actors/overlord/supervision.hpp"
#include "actors/overlord/task_queue.hpp"
#include "actors/services.hpp"

namespace henge {

class Overlord final : public Actor {
 public:
  using Speaks = OverlordProtocol;

  /// An elected one has the position of its TakeOverTasks as its term, and stops once there is a later one.
  explicit Overlord(const Services& services, Position term = {});
  ~Overlord() override;

  void on(DirectoryChanged message);
  void on(PostTask message, const Reply<TaskId>& reply);
  void on(GetTask message, const Reply<TaskEntry>& reply);
  void on(ListTasks message, const Reply<std::vector<ListedTask>>& reply);
  void on(ShutDownTasks message, const Reply<Done>& reply);
  void on(ReportTask message);
  void on(PostSupervisor message, const Reply<Done>& reply);
  void on(const TerminateSupervisor& message, const Reply<Done>& reply);
  void on(SuspendSupervisor message, const Reply<Done>& reply);
  void on(ResetSupervisor message, const Reply<Done>& reply);
  void on(ListSupervisors message, const Reply<std::vector<SupervisorEntry>>& reply);
  void on(const GetSupervisor& message, const Reply<SupervisorReport>& reply);
  void on(const FindPushPeons& message, const Reply<PushPeons>& reply);
  void on(PlacePeon message, const Reply<std::optional<PlacedPeon>>& reply);
  void on(const TakeCensus& message, const Reply<PeonCensus>& reply);
  void on(const GroupDrained& message, const Reply<Done>& reply);
  void on(const FindOwner& message, const Reply<Ref<SupervisorProtocol>>& reply);

  [[nodiscard]] Status status() const override;

 private:
  struct Runner {
    /// Null for a moment after it has stopped, while the catalog catches up with what it did.
    Ref<Protocol<>> actor;
    std::optional<NodeId> worker{};
  };

  [[nodiscard]] const Catalog& catalog() const { return follower_.catalog(); }
  void commit(Change change, Callback<Record> then);
  void commitAndReply(Change change, const Reply<Done>& reply);
  /// Not before the stored spec has begun to run: only that one can bring back the rows that it had shown.
  void changeSupervisor(const SupervisorId& id, const Change& change, const Reply<Done>& reply,
                        Millis waited = 0ms);
  /// Adds what only the overlord knows of a task that runs.
  void addProgress(TaskEntry& task) const;
  void awaitEarlierSuccesses();
  /// `answer` gets Unavailable if the brokers take too long.
  void whenSuccessIsTrue(bool tellsOfSuccess, const Callback<Done>& answer);
  void stopTasks(StopTasks change, Callback<Record> then);

  /// Whether the workers that live have had the time to come into the directory.
  [[nodiscard]] bool isSettled() const;
  [[nodiscard]] bool awaitsWorkersOf(const TaskEntry& task) const;

  void reconcile();
  void runQueue();
  void startRunner(const TaskEntry& task, const std::vector<const NodeInfo*>& workers);
  void stopRunnersOfFailedTasks();
  void adopt(const TaskId& task, Runner runner);

  Services services_;
  const Colleagues colleagues_{services_.runtime};
  Directory directory_;
  SteadyTime settles_;
  CatalogFollower follower_{*this, [this] { reconcile(); }};
  std::map<TaskId, Runner> runners_;
  /// The workers that each runner has a slot on.
  SlotHolders slots_;
  /// As the runners last reported it. It outlives an attempt that is lost.
  std::map<TaskId, TaskProgress> progress_;
  std::set<TaskId> waiting_;
  /// The metadata store is being asked to stop these, or how they ended.
  std::set<TaskId> beingCancelled_;
  std::set<TaskId> beingLookedUp_;
  Supervision supervision_{*this, services_, colleagues_, [this] { reconcile(); }};
  /// An earlier overlord may have ended between a task's commit and the brokers' switch.
  enum class EarlierSuccesses : std::uint8_t { Unknown, Awaited, Queryable };
  EarlierSuccesses earlierSuccesses_ = EarlierSuccesses::Unknown;
  LongPolls earlyAskers_{*this};
};

}  // namespace henge
