// Compares the catalog's tasks and supervisors with what is running, and starts what is missing. Starting,
// restarting after a crash and changing a spec are all that one step.
#pragma once

#include "actors/metadata/catalog_follower.hpp"
#include "actors/overlord/colleagues.hpp"
#include "actors/services.hpp"

namespace henge {

class Overlord final : public Actor {
 public:
  using Speaks = OverlordProtocol;

  explicit Overlord(const Services& services) : services_(services) {}

  void on(DirectoryChanged message);
  void on(PostTask message, const Reply<TaskId>& reply);
  void on(GetTask message, const Reply<TaskEntry>& reply);
  void on(ListTasks message, const Reply<std::vector<ListedTask>>& reply);
  void on(PostSupervisor message, const Reply<Done>& reply);
  void on(TerminateSupervisor message, const Reply<Done>& reply);
  void on(ListSupervisors message, const Reply<std::vector<SupervisorEntry>>& reply);
  void on(const GetSupervisor& message, const Reply<SupervisorReport>& reply);

  [[nodiscard]] Status status() const override;

 private:
  template <class P>
  struct Child {
    /// Null for a moment after it has stopped, while the catalog catches up with what it did.
    Ref<P> actor;
    NodeId worker;
  };

  [[nodiscard]] const Catalog& catalog() const { return follower_.catalog(); }
  void commit(Change change, Callback<Record> then);

  void reconcile();
  void startTasks();
  /// The worker with the fewest of these children, and below its slots if `limited`.
  template <class Children>
  [[nodiscard]] const NodeInfo* chooseWorker(const Children& children, bool limited) const;
  template <class Role, class Children, class Entry>
  void startChild(Children& children, const typename Children::key_type& key, const NodeInfo& worker,
                  const Entry& entry);

  const Services& services_;
  Directory directory_;
  CatalogFollower follower_{*this, [this] { reconcile(); }};
  std::map<TaskId, Child<Protocol<>>> runners_;
  std::map<SupervisorId, Child<SupervisorProtocol>> supervisors_;
};

}  // namespace henge
