// The roles that run on a member's node. They come and go by election, or at an operator's word.
#pragma once

#include "actors/node/tenure.hpp"

namespace henge {

class Roles {
 public:
  /// Writes what runs into `own`, and then calls `changed`.
  Roles(Actor& member, const Services& services, NodeInfo& own, NodeOptions options, RoleStores stores,
        Tenures tenures, std::function<void()> changed)
      : member_(member),
        services_(services),
        own_(own),
        options_(std::move(options)),
        stores_(std::move(stores)),
        tenures_(std::move(tenures)),
        changed_(std::move(changed)) {}

  /// Opens what the role needs. Fails if that is deep storage, and this node's is not that of the others.
  void prepare(Role role, const std::vector<NodeInfo>& others, Callback<Done> then);
  /// Fences every earlier coordinator, and gives the new term.
  void takeOverCatalog(Callback<Position> then);
  /// `whenEnded` is called if the role's first actor stops by itself.
  void begin(Role role, Position term, std::function<void()> whenEnded);
  /// `then` is called once its actors are gone.
  void end(Role role, std::function<void()> then = [] {});

  [[nodiscard]] bool runs(Role role) const { return tenures_.contains(role); }
  /// Null unless the actor is one of a tenure's own.
  [[nodiscard]] std::optional<Role> roleOf(const Ref<Protocol<>>& actor) const;
  /// The actors on the node that want to know the directory.
  [[nodiscard]] std::vector<Ref<DirectoryUser>> users() const;
  [[nodiscard]] const NodeOptions& options() const { return options_; }
  /// Null until the coordinator's role is prepared.
  [[nodiscard]] const std::shared_ptr<MetadataStore>& metadataStore() const { return stores_.metadata; }

 private:
  void awaitEndOf(std::vector<Ref<Protocol<>>> actors, std::function<void()> then);

  Actor& member_;
  const Services& services_;
  NodeInfo& own_;
  const NodeOptions options_;
  RoleStores stores_;
  Tenures tenures_;
  std::map<Role, Ticket> watches_;
  std::function<void()> changed_;
};

}  // namespace henge
