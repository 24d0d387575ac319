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
    connect();
    Standing standing;
    for (const auto office : {Office::Coordinator, Office::Overlord}) {
      const auto line = getInLine(office, resigned.contains(office), enters.contains(office));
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
      failedConnects_ = 0;
      session_.reset();
      session_.reset(zookeeper_init2(candidate_.servers.c_str(), noteEvent,
                                     static_cast<int>(candidate_.sessionTimeout.count()), nullptr, this, 0,
                                     [](const char* /*line*/) {}));
    }
    if (!session_) {
      fail(ErrorKind::Unavailable, "No host of ZooKeeper [{}] is known", candidate_.servers);
    }
    std::unique_lock lock(mutex_);
    if (!stateChanged_.wait_for(lock, kConnectPatience,
                                [&] { return zoo_state(session_.get()) == ZOO_CONNECTED_STATE; })) {
      ++failedConnects_;
      fail(ErrorKind::Unavailable, "ZooKeeper does not answer at [{}]", candidate_.servers);
    }
    failedConnects_ = 0;
  }

  std::vector<Ballot> getInLine(Office office, bool resigns, bool enters) {
    const auto cluster = "/henge/" + candidate_.cluster;
    const auto folder = fmt::format("{}/{}", cluster, nameOf(office));
    auto line = list(folder);
    const auto own = std::ranges::find(line, candidate_.name, &Ballot::name);
    if (own != line.end() && resigns) {
      require(zoo_delete(session_.get(), fmt::format("{}/{}", folder, own->node).c_str(), -1), ZNONODE);
      line.erase(own);
    } else if (own != line.end()) {
      return line;
    }
    if (!enters) {
      return line;
    }
    for (const auto& parent : {std::string("/henge"), cluster, folder}) {
      create(parent, ZOO_PERSISTENT);
    }
    create(fmt::format("{}/{}_{}_", folder, candidate_.name, candidate_.address), ZOO_EPHEMERAL_SEQUENTIAL);
    return list(folder);
  }

  void create(const std::string& path, int mode) {
    require(zoo_create(session_.get(), path.c_str(), nullptr, -1, &ZOO_OPEN_ACL_UNSAFE, mode, nullptr, 0),
            ZNODEEXISTS);
  }

  std::vector<Ballot> list(const std::string& folder) {
    String_vector names{};
    require(zoo_get_children(session_.get(), folder.c_str(), 0, &names), ZNONODE);
    std::vector<Ballot> line;
    for (const auto* name : std::span(names.data, names.count)) {
      line.push_back({name});
    }
    deallocate_String_vector(&names);
    std::ranges::sort(line, {}, &Ballot::sequence);
    return line;
  }

  void require(int outcome, int harmless) const {
    if (outcome != ZOK && outcome != harmless) {
      fail(ErrorKind::Unavailable, "ZooKeeper at [{}] failed: {}", candidate_.servers, zerror(outcome));
    }
  }

  ZooKeeperCandidate candidate_;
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
