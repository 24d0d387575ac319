// A node's place in the cluster. It keeps in touch with every other node, and tells its own roles who is in
// contact and who leads. No node keeps the directory for the others, so any may come and go.
#pragma once

#include "actors/long_polls.hpp"
#include "actors/node/offices.hpp"

namespace henge {

class Member final : public Actor {
 public:
  using Speaks = MemberProtocol;

  struct Setting {
    NodeInfo node;
    NodeOptions options;
    RoleStores stores;
    /// Those that have begun.
    Tenures tenures;
    /// Null without ZooKeeper.
    std::shared_ptr<Election> election;
  };

  Member(const Services& services, Setting setting);

  void start() override;

  void on(const Greet& message, const Reply<Acquaintance>& reply);
  [[nodiscard]] std::vector<ActorInfo> on(ListActors message) const;
  void on(StartRole message, const Reply<Done>& reply);
  void on(StopRole message, const Reply<Done>& reply);
  void on(const StopActor& message, const Reply<Done>& reply);

  [[nodiscard]] Status status() const override;

 private:
  void checkMayStart(Role role) const;
  void beginPrepared(Role role, const Callback<Done>& then);
  void giveUp(Role role, std::function<void()> then);
  void ownRolesChanged();
  void directoryChanged();
  void tell(const Ref<DirectoryUser>& user);

  const Services& services_;
  NodeInfo own_;
  /// Of `own_`, which changes as roles come and go.
  std::uint64_t version_ = 1;
  Peers peers_;
  Directory directory_;
  Roles roles_;
  std::optional<Offices> offices_;
  /// An operator's changes run one at a time.
  bool isChangingRoles_ = false;
  LongPolls greeters_{*this};
};

}  // namespace henge
