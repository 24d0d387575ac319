// A gateway's memory of who takes each datasource's pushes. It asks the overlord, or the workers while
// that cannot tell, and runs on the gateway's thread.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

class PushLeaders {
 public:
  explicit PushLeaders(Gateway& gateway) : gateway_(gateway) {}

  /// Calls back at once if it knows. Fails with NotFound if the datasource takes no pushes.
  void find(const std::string& datasource, Callback<PushPeons> then);

  /// The group of the key, or else the next in turn that has a leader in reach. Null if it has none.
  Ref<StreamPeonProtocol> choose(const PushPeons& peons, std::optional<PushKey> key);

  void forget(const std::string& datasource);
  /// After a change to a supervisor, so that its author's next push does not reach the old peons.
  void forgetAll();

  /// While this node is yet to post the supervisors of its config, a missing one is merely Unavailable.
  void expectSupervisors(bool areExpected);

 private:
  struct Known {
    PushPeons peons;
    std::vector<Ticket> watches{};
  };

  void ask(const std::string& datasource);
  /// `failure` is the answer if they have no leader either.
  void askWorkers(const std::string& datasource, const Error& failure);
  void answer(const std::string& datasource, Result<PushPeons> peons);
  void remember(const std::string& datasource, const PushPeons& peons);

  Gateway& gateway_;
  std::map<std::string, Known> known_;
  /// Those who wait for an answer.
  std::map<std::string, std::vector<Callback<PushPeons>>> asking_;
  /// Counts the calls of forgetAll(), which outdate the answers that are under way.
  std::uint64_t changes_ = 0;
  std::map<SupervisorId, std::size_t> turns_;
  bool expectsSupervisors_ = false;
};

}  // namespace henge::http
