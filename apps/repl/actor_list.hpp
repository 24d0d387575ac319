// The actors of all nodes at one moment, and their names: KIND:LABEL~NUMBER@NODE, where the number is there
// only to tell two apart.
#pragma once

#include "apps/repl/cluster.hpp"

namespace henge::repl {

struct NamedActor {
  ActorInfo info;
  /// Without its node.
  std::string shortName;
  std::string node;
  Ref<MemberProtocol> member;
  /// That it works for. Null for the actors that every node has.
  std::optional<Role> role{};
  std::size_t depth = 0;

  [[nodiscard]] std::string name() const { return shortName + "@" + node; }
};

class ActorList {
 public:
  /// How long a node or an actor may take to say how it is.
  static constexpr Millis kPatience = 2s;

  /// Of a node that does not answer, it has only the member.
  explicit ActorList(Cluster cluster);

  /// Node by node, each before its children.
  [[nodiscard]] const std::vector<NamedActor>& all() const { return actors_; }

  /// Any part of the name but the kind may be left out, as may a label's "/NUMBER". "peon" is either kind.
  [[nodiscard]] std::vector<NamedActor> matching(std::string_view name) const;
  /// Throws unless exactly one matches.
  [[nodiscard]] NamedActor find(std::string_view name) const;
  /// Null if it has ended, or is out of contact.
  [[nodiscard]] const NamedActor* at(const Address& address) const;

  /// For each, the shortest that finds it alone.
  [[nodiscard]] std::vector<std::string> shortestNames() const;

 private:
  void addTree(const std::vector<ActorInfo>& actors, const NamedActor& root);

  Cluster cluster_;
  std::vector<NamedActor> actors_;
};

}  // namespace henge::repl
