#include "actors/node/member.hpp"

#include "base/log.hpp"

namespace henge {

void Member::start() {
  node_.member = self<MemberProtocol>();
  node_.coordinator ? admit(node_) : dial();
}

void Member::on(Join message, const Reply<Directory>& reply) {
  if (!node_.coordinator) {
    fail(ErrorKind::InvalidInput, "--join must name the node that has the coordinator role");
  }
  if (std::ranges::find(directory_.nodes, message.node.member, &NodeInfo::member) == directory_.nodes.end()) {
    if (message.node.overlord && directory_.find(&NodeInfo::overlord)) {
      fail(ErrorKind::Conflict, "The cluster has an overlord already; leave that role out of --roles");
    }
    if (!message.node.storageId.empty() && message.node.storageId != node_.storageId) {
      fail(ErrorKind::InvalidInput, "--deep-storage must be the same folder as the coordinator's");
    }
    log::info("Node [{}] has joined", message.node.id.value);
    watch(message.node.member, [this, member = message.node.member, id = message.node.id] {
      log::warning("Node [{}] is out of contact", id.value);
      std::erase_if(directory_.nodes, [&](const NodeInfo& node) { return node.member == member; });
      ++directory_.version;
      directoryChanged();
    });
    admit(std::move(message.node));
  }
  const auto answer = [this, reply] { reply(directory_); };
  message.knownVersion == directory_.version ? joiners_.hold(answer) : answer();
}

void Member::admit(NodeInfo node) {
  directory_.nodes.push_back(std::move(node));
  ++directory_.version;
  directoryChanged();
}

void Member::directoryChanged() {
  for (const auto& user : users_) {
    tell(user);
  }
  joiners_.answerAll();
}

void Member::tell(const Ref<DirectoryUser>& user) {
  request(user, DirectoryChanged{directory_}, [this, user](const Result<Done>& told) {
    if (!told.ok() && told.error().kind() == ErrorKind::Timeout) {
      tell(user);
    }
  });
}

void Member::dial() {
  offload(runtime_.io(), dial_, [this](Result<Ref<MemberProtocol>> keeper) {
    keeper.ok() ? join(keeper.value(), 0) : dialLater(keeper.error());
  });
}

void Member::join(const Ref<MemberProtocol>& keeper, std::uint64_t knownVersion) {
  request(keeper, Join{node_, knownVersion}, [this, keeper, knownVersion](Result<Directory> directory) {
    if (!directory.ok()) {
      // The way to the others went with the coordinator's node. CAF learns it again only from new handles.
      if (knownVersion != 0 && directory.error().kind() == ErrorKind::Unavailable) {
        loseNodesMissingFrom({});
      }
      dialLater(directory.error());
      return;
    }
    if (knownVersion == 0) {
      log::info("Joined the cluster as node [{}]", node_.id.value);
      lastProblem_.clear();
    }
    if (directory.value().version != knownVersion) {
      // After a break in contact, a node that is missing may only be slower to join again.
      if (knownVersion != 0) {
        loseNodesMissingFrom(directory.value());
      }
      directory_ = std::move(directory.value());
      directoryChanged();
    }
    join(keeper, directory_.version);
  });
}

void Member::loseNodesMissingFrom(const Directory& newer) {
  for (const auto& node : directory_.nodes) {
    if (std::ranges::find(newer.nodes, node.member, &NodeInfo::member) == newer.nodes.end()) {
      runtime_.loseNodeOf(node.member);
    }
  }
}

void Member::dialLater(const Error& error) {
  if (std::exchange(lastProblem_, error.what()) != error.what()) {
    log::warning("Not in contact with the coordinator: {}", error.what());
  }
  after(kRetryPause, [this] { dial(); });
}

Status Member::status() const {
  return {{"tier", node_.tier}, {"nodes", std::to_string(directory_.nodes.size())}};
}

}  // namespace henge
