#include "actors/node/member.hpp"

#include "actors/node/directory.hpp"

namespace henge {

Member::Member(const Services& services, Setting setting)
    : setting_(std::move(setting)), peers_(*this, services, setting_.node, [this] { directoryChanged(); }) {}

void Member::start() {
  setting_.node.member = self<MemberProtocol>();
  directoryChanged();
  peers_.begin(setting_.seeds);
}

void Member::on(const Greet& message, const Reply<Acquaintance>& reply) {
  peers_.welcome(message.node);
  const auto answer = [this, reply] {
    Acquaintance acquaintance{version_, setting_.node};
    for (const auto& node : directory_.nodes) {
      acquaintance.peers.push_back({node.address, node.member});
    }
    reply(std::move(acquaintance));
  };
  message.knownVersion == version_ ? greeters_.hold(answer) : answer();
}

void Member::directoryChanged() {
  directory_ = {directory_.version + 1, withOnlyLeadersLeading(peers_.nodes())};
  for (const auto& user : setting_.users) {
    tell(user);
  }
}

void Member::tell(const Ref<DirectoryUser>& user) {
  request(user, DirectoryChanged{directory_}, [this, user](const Result<Done>& told) {
    if (!told.ok() && told.error().kind() == ErrorKind::Timeout) {
      tell(user);
    }
  });
}

Status Member::status() const {
  return {{"tier", setting_.node.tier}, {"nodes", std::to_string(directory_.nodes.size())}};
}

}  // namespace henge
