// Each office is a folder, /henge/CLUSTER/OFFICE, of ephemeral nodes named NAME_ADDRESS_SEQUENCE. The lowest
// sequence has won. A candidate finds its own by name, so a create whose reply was lost leaves no orphan.
#define THREADED
#include <zookeeper/zookeeper.h>
#undef THREADED

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "storage/election/election.hpp"

namespace henge {
namespace {

constexpr Millis kConnectPatience = 2s;
/// Servers that only restart keep their sessions, and with them the leaders.
constexpr int kTimeoutsBeforeNewSession = 5;

struct Ballot {
  std::string node;

  [[nodiscard]] std::string name() const { return node.substr(0, node.find('_')); }
  [[nodiscard]] std::string sequence() const { return node.substr(node.rfind('_') + 1); }
  [[nodiscard]] std::string address() const {
    const auto start = node.find('_') + 1;
    return node.substr(start, node.rfind('_') - start);
  }
};

class ZooKeeperElection final : public Election {
 public:
  explicit ZooKeeperElection(ZooKeeperCandidate candidate) : candidate_(std::move(candidate)) {}

  Standing check(const std::set<Office>& resigned, const std::set<Office>& enters) override {
    resigning_.insert(resigned.begin(), resigned.end());
    connect();
    Standing standing;
    for (const auto office : {Office::Coordinator, Office::Overlord}) {
      const auto line = getInLine(office, enters.contains(office));
      if (!line.empty() && line.front().name() == candidate_.name) {
        standing.won.insert(office);
      }
      for (const auto& ballot : line) {
        if (ballot.name() == candidate_.name) {
          standing.inLine.insert(office);
        } else {
          standing.rivals.emplace(ballot.name(), ballot.address());
        }
      }
    }
    return standing;
  }

 private:
  static void noteEvent(zhandle_t* /*session*/, int /*type*/, int /*state*/, const char* /*path*/,
                        void* self) {
    auto& election = *static_cast<ZooKeeperElection*>(self);
    const std::scoped_lock lock(election.mutex_);
    election.stateChanged_.notify_all();
  }

  /// The client finds another server by itself, but a session that has expired is for good. Servers that have
  /// lost their data never say that it has: they hang up on a client that has seen later changes than they.
  void connect() {
    if (!session_ || is_unrecoverable(session_.get()) != ZOK ||
        failedConnects_ * kConnectPatience > kTimeoutsBeforeNewSession * candidate_.sessionTimeout) {
      beginSession();
    }
    std::unique_lock lock(mutex_);
    if (!stateChanged_.wait_for(lock, kConnectPatience,
                                [&] { return zoo_state(session_.get()) == ZOO_CONNECTED_STATE; })) {
      ++failedConnects_;
      fail(ErrorKind::Unavailable, "ZooKeeper does not answer at [{}]", candidate_.servers);
    }
    failedConnects_ = 0;
  }

  void beginSession() {
    failedConnects_ = 0;
    session_.reset();
    // The client takes an IPv6 address without its brackets.
    auto servers = candidate_.servers;
    std::erase_if(servers, [](char letter) { return letter == '[' || letter == ']'; });
    session_.reset(zookeeper_init2(servers.c_str(), noteEvent,
                                   static_cast<int>(candidate_.sessionTimeout.count()), nullptr, this, 0,
                                   [](const char* /*line*/) {}));
    if (!session_) {
      fail(ErrorKind::Unavailable, "No host of ZooKeeper [{}] is known", candidate_.servers);
    }
    // By default it looks up every server's name around each request, so that a name server which is slow
    // or away ends the session. This leaves that to when it has no connection.
    zoo_set_servers_resolution_delay(session_.get(), -1);
  }

  std::vector<Ballot> getInLine(Office office, bool enters) {
    const auto folder = fmt::format("/henge/{}/{}", candidate_.cluster, nameOf(office));
    const auto isOwn = [this](const Ballot& ballot) { return ballot.name() == candidate_.name; };
    auto line = list(folder);
    if (resigning_.contains(office)) {
      // There are two if a create's reply was lost, and the next server had yet to hear of it.
      for (const auto& ballot : line) {
        if (isOwn(ballot)) {
          const auto path = fmt::format("{}/{}", folder, ballot.node);
          require(zoo_delete(session_.get(), path.c_str(), -1), ZNONODE, path);
        }
      }
      std::erase_if(line, isOwn);
      resigning_.erase(office);
    }
    if (!enters || std::ranges::any_of(line, isOwn)) {
      return line;
    }
    create(fmt::format("{}/{}_{}_", folder, candidate_.name, candidate_.address), ZOO_EPHEMERAL_SEQUENTIAL);
    return list(folder);
  }

  /// Makes only the folders that are missing, since a server checks the right to create one before it looks
  /// whether it exists.
  void create(const std::string& path, int mode) {
    const auto send = [&] {
      return zoo_create(session_.get(), path.c_str(), nullptr, -1, &ZOO_OPEN_ACL_UNSAFE, mode, nullptr, 0);
    };
    auto outcome = send();
    if (outcome == ZNONODE) {
      create(path.substr(0, path.rfind('/')), ZOO_PERSISTENT);
      outcome = send();
    }
    require(outcome, ZNODEEXISTS, path);
  }

  std::vector<Ballot> list(const std::string& folder) {
    String_vector names{};
    require(zoo_get_children(session_.get(), folder.c_str(), 0, &names), ZNONODE, folder);
    std::vector<Ballot> line;
    for (const auto* name : std::span(names.data, names.count)) {
      line.push_back({name});
    }
    deallocate_String_vector(&names);
    std::ranges::sort(line, {}, &Ballot::sequence);
    return line;
  }

  void require(int outcome, int harmless, const std::string& path) const {
    if (outcome != ZOK && outcome != harmless) {
      fail(ErrorKind::Unavailable, "ZooKeeper at [{}] failed on [{}]: {}", candidate_.servers, path,
           zerror(outcome));
    }
  }

  ZooKeeperCandidate candidate_;
  /// Kept until ZooKeeper has carried it out, or a lost connection would leave this node first in line.
  std::set<Office> resigning_;
  int failedConnects_ = 0;
  std::mutex mutex_;
  std::condition_variable stateChanged_;
  /// Closing it gives up the places in line at once.
  std::unique_ptr<zhandle_t, int (*)(zhandle_t*)> session_{nullptr, zookeeper_close};
};

}  // namespace

std::unique_ptr<Election> makeZooKeeperElection(ZooKeeperCandidate candidate) {
  return std::make_unique<ZooKeeperElection>(std::move(candidate));
}

}  // namespace henge
