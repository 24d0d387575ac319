// A node's place in the cluster. On the coordinator's node it keeps the directory; elsewhere it joins that
// node, and joins again whenever contact is lost. Either way it tells its own roles of each change.
#pragma once

#include "actors/long_polls.hpp"
#include "actors/runtime/runtime.hpp"

namespace henge {

/// Reaches the coordinator's node. Blocks, and throws Unavailable.
using Dialer = std::function<Ref<MemberProtocol>()>;

class Member final : public Actor {
 public:
  using Speaks = MemberProtocol;

  Member(Runtime& runtime, NodeInfo node, Dialer dial, std::vector<Ref<DirectoryUser>> users)
      : runtime_(runtime), node_(std::move(node)), dial_(std::move(dial)), users_(std::move(users)) {}

  void start() override;

  void on(Join message, const Reply<Directory>& reply);

  [[nodiscard]] Status status() const override;

 private:
  void admit(NodeInfo node);
  void directoryChanged();
  void tell(const Ref<DirectoryUser>& user);
  void dial();
  void join(const Ref<MemberProtocol>& keeper, std::uint64_t knownVersion);
  void loseNodesMissingFrom(const Directory& newer);
  void dialLater(const Error& error);

  Runtime& runtime_;
  NodeInfo node_;
  Dialer dial_;
  std::vector<Ref<DirectoryUser>> users_;
  Directory directory_;
  LongPolls joiners_{*this};
  std::string lastProblem_;
};

}  // namespace henge
