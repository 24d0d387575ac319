#include "actors/node/member.hpp"

#include "actors/node/directory.hpp"

namespace henge {

Member::Member(const Services& services, Setting setting)
    : setting_(std::move(setting)), peers_(*this, services, setting_.node, [this] { directoryChanged(); }) {
  if (setting_.offices) {
    offices_.emplace(*this, services, setting_.node, directory_, *setting_.offices,
                     Offices::Listeners{[this] { ownRolesChanged(); },
                                        [this](const Endpoint& address) { peers_.tryAddress(address); }});
  }
}

void Member::start() {
  setting_.node.member = self<MemberProtocol>();
  directoryChanged();
  peers_.begin(setting_.seeds);
  if (offices_) {
    offices_->start();
  }
}

void Member::on(const Greet& message, const Reply<Acquaintance>& reply) {
  const auto answer = [this, reply] {
    Acquaintance acquaintance{version_, setting_.node};
    for (const auto& node : directory_.nodes) {
      acquaintance.peers.push_back({node.address, node.member});
    }
    reply(std::move(acquaintance));
  };
  peers_.welcome(message.node, reply.unlessFailed([this, answer, known = message.knownVersion](Done) {
    known == version_ ? greeters_.hold(answer) : answer();
  }));
}

void Member::ownRolesChanged() {
  ++version_;
  directoryChanged();
  greeters_.answerAll();
}

void Member::directoryChanged() {
  directory_ = {directory_.version + 1, withOnlyLeadersLeading(peers_.nodes())};
  for (const auto& user : setting_.users) {
    tell(user);
  }
  for (const auto& user : offices_ ? offices_->users() : std::vector<Ref<DirectoryUser>>()) {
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
  Status figures{{"tier", setting_.node.tier}, {"nodes", std::to_string(directory_.nodes.size())}};
  if (offices_) {
    std::ranges::move(offices_->status(), std::back_inserter(figures));
  }
  return figures;
}

}  // namespace henge
