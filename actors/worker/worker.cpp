#include "actors/worker/worker.hpp"

#include "actors/peon_census.hpp"
#include "actors/stream/stream_peon.hpp"
#include "actors/worker/batch_peon.hpp"

namespace henge {

Worker::~Worker() {
  for (const auto& peon : loads_) {
    stopActor(peon);
  }
  for (const auto& [key, peon] : streams_) {
    stopActor(peon);
  }
}

void Worker::on(const DirectoryChanged& message) {
  const auto& directory = message.directory;
  colleagues_.pointAt(directory, services_.runtime);
  services_.runtime.pointAlias(overlord_, directory.find(&NodeInfo::overlord));
  const auto coordinator = directory.find(&NodeInfo::coordinator);
  if (std::exchange(coordinator_, coordinator) != coordinator && coordinator) {
    for (const auto& [key, peon] : streams_) {
      notify(peon, CoordinatorChanged{});
    }
  }
}

void Worker::checkTerm(Position term) {
  if (term != Position() && term < overlordTerm_) {
    fail(ErrorKind::Conflict, "Another overlord has taken over");
  }
  overlordTerm_ = std::max(overlordTerm_, term);
}

Ref<BatchPeonProtocol> Worker::on(StartLoad message) {
  auto peon = services_.runtime.spawn<BatchPeon>(services_, std::move(message));
  loads_.push_back(peon);
  watch(peon, [this, peon] { std::erase(loads_, peon); });
  return peon;
}

Ref<StreamPeonProtocol> Worker::on(const StartStream& message) {
  checkTerm(message.term);
  const auto& key = message.stream;
  if (const auto earlier = streams_.find(key); earlier != streams_.end()) {
    stopActor(earlier->second);
  }
  const auto log = message.supervisor.kind == StreamKind::Push ? logs_->open(key) : nullptr;
  auto peon = services_.runtime.spawn<StreamPeon>(
      services_, StreamPeon::Host{self<WorkerProtocol>(), colleagues_, overlord_, logs_->disk(), log},
      message);
  streams_[key] = peon;
  watch(peon, [this, key, peon] {
    if (const auto stream = streams_.find(key); stream != streams_.end() && stream->second == peon) {
      streams_.erase(stream);
    }
  });
  return peon;
}

void Worker::on(const ListPeons& message, const Reply<std::vector<PeonState>>& reply) {
  checkTerm(message.term);
  const auto tally = std::make_shared<PeonTally>(
      streams_.size() + 1, [reply](std::vector<PeonState> peons) { reply(std::move(peons)); });
  for (const auto& [key, peon] : streams_) {
    if (!message.filter.selects(key)) {
      tally->add({});
      continue;
    }
    request(peon, DescribePeon{}, [tally](Result<PeonState> state) {
      tally->add(state.ok() ? std::vector{std::move(state.value())} : std::vector<PeonState>());
    });
  }
  tally->add({});
}

RemoteCursor Worker::on(OpenTables message) {
  std::vector<SourceTable> sources;
  addLiveSources(sources, {std::move(message.tables), std::move(message.rollup)}, message.origin);
  return {self<CursorHost>(), cursors().open(std::move(message.plan), message.lease, std::move(sources))};
}

}  // namespace henge
