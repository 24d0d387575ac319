#include "apps/repl/actor_list.hpp"

#include <fmt/format.h>

#include "actors/node/directory.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

std::string labelledKindOf(const ActorInfo& actor) {
  return actor.label.empty() ? actor.kind : actor.kind + ":" + actor.label;
}

bool goesBy(const NamedActor& actor, std::string_view name) {
  const auto& info = actor.info;
  const auto kind = name.substr(0, name.find(':'));
  if (name == actor.shortName) {
    return true;
  }
  if (kind != info.kind && (kind != "peon" || !info.kind.ends_with("-peon"))) {
    return false;
  }
  const auto label = name.substr(std::min(name.size(), kind.size() + 1));
  return kind == name || label == info.label || label == info.label.substr(0, info.label.rfind('/'));
}

}  // namespace

ActorList::ActorList(Cluster cluster) : cluster_(std::move(cluster)) {
  const auto nodes = cluster_.directory().nodes;
  std::vector<Cluster::Pending<std::vector<ActorInfo>>> answers;
  answers.reserve(nodes.size());
  for (const auto& node : nodes) {
    answers.push_back(cluster_.begin(node.member, ListActors{}, kPatience));
  }
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const auto& node = nodes[at];
    auto answer = cluster_.await(std::move(answers[at]));
    auto actors = answer.ok() ? std::move(answer.value()) : std::vector<ActorInfo>();
    ActorInfo member{.actor = {node.member.address}, .kind = "member", .protocol = "MemberProtocol"};
    for (auto& actor : actors) {
      member = actor.actor == member.actor ? actor : member;
      if (actor.parent && std::ranges::count(actors, actor.parent, &ActorInfo::actor) == 0) {
        actor.parent = member.actor;
      }
    }
    addTree(actors, {member, "member", nameOf(node), node.member});
  }
}

void ActorList::addTree(const std::vector<ActorInfo>& actors, const NamedActor& root) {
  actors_.push_back(root);
  for (const auto& child : actors) {
    if (child.parent != root.info.actor) {
      continue;
    }
    const auto isTwin = [&](const ActorInfo& other) {
      return other.kind == child.kind && other.label == child.label;
    };
    const auto number = std::ranges::count_if(actors, isTwin) > 1 ? fmt::format("~{}", child.number) : "";
    addTree(actors, {child, labelledKindOf(child) + number, root.node, root.member,
                     child.tenure ? child.tenure : root.role, root.depth + 1});
  }
}

std::vector<NamedActor> ActorList::matching(std::string_view name) const {
  std::vector<NamedActor> found;
  std::ranges::copy_if(actors_, std::back_inserter(found),
                       [&](const auto& actor) { return goesBy(actor, name); });
  // A label may have the sign too.
  if (const auto sign = name.rfind('@'); found.empty() && sign != std::string_view::npos) {
    const auto member = cluster_.findNode(name.substr(sign + 1)).member;
    std::ranges::copy_if(actors_, std::back_inserter(found), [&](const NamedActor& actor) {
      return actor.member == member && (sign == 0 || goesBy(actor, name.substr(0, sign)));
    });
  }
  return found;
}

NamedActor ActorList::find(std::string_view name) const {
  const auto found = matching(name);
  if (found.empty()) {
    std::vector<std::string> known;
    std::ranges::transform(actors_, std::back_inserter(known), &NamedActor::shortName);
    failAsUnknown("actor", name, known, "`actors` lists them");
  }
  if (found.size() > 1) {
    std::vector<std::string> names;
    std::ranges::transform(found, std::back_inserter(names), &NamedActor::name);
    fail(ErrorKind::InvalidInput, "[{}] fits {} actors; name one of: {}", excerpt(name), found.size(),
         excerpt(fmt::format("{}", fmt::join(names, ", ")), 600));
  }
  return found.front();
}

const NamedActor* ActorList::at(const Address& address) const {
  const auto found =
      std::ranges::find_if(actors_, [&](const auto& actor) { return actor.info.actor.address == address; });
  return found == actors_.end() ? nullptr : &*found;
}

std::vector<std::string> ActorList::shortestNames() const {
  std::vector<std::string> names;
  names.reserve(actors_.size());
  for (const auto& actor : actors_) {
    const bool isAlone = std::ranges::count(actors_, actor.shortName, &NamedActor::shortName) == 1;
    names.push_back(isAlone ? actor.shortName : actor.name());
  }
  return names;
}

}  // namespace henge::repl
