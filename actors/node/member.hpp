// A node's place in the cluster. It keeps in touch with every other node, and tells its own roles who is in
// contact and who leads. No node keeps the directory for the others, so any may come and go.
#pragma once

#include "actors/long_polls.hpp"
#include "actors/node/offices.hpp"
#include "actors/node/peers.hpp"

namespace henge {

class Member final : public Actor {
 public:
  using Speaks = MemberProtocol;

  struct Setting {
    NodeInfo node;
    /// The node's roles that want to know the directory.
    std::vector<Ref<DirectoryUser>> users;
    Seeds seeds;
    /// Null without ZooKeeper.
    std::optional<Offices::Setting> offices;
  };

  Member(const Services& services, Setting setting);

  void start() override;

  void on(const Greet& message, const Reply<Acquaintance>& reply);

  [[nodiscard]] Status status() const override;

 private:
  void ownRolesChanged();
  void directoryChanged();
  void tell(const Ref<DirectoryUser>& user);

  Setting setting_;
  /// Of `setting_.node`, which changes as it wins and loses elections.
  std::uint64_t version_ = 1;
  Peers peers_;
  Directory directory_;
  std::optional<Offices> offices_;
  LongPolls greeters_{*this};
};

}  // namespace henge
