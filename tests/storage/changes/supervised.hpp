// A catalog with one supervisor, and the changes that its peons would make.
#pragma once

#include "tests/storage/retention/ledger.hpp"

namespace henge::test {

struct Supervised {
  Record commit(const Change& change) { return ledger.commit(change); }

  static StreamKey keyOf(std::uint32_t group) { return {"wiki", {"edits"}, group}; }

  void post(StreamKind kind, std::uint32_t groups = 1) {
    commit(PutSupervisor{{keyOf(0), fmt::format("a spec with {} groups", groups), kind, groups}});
  }

  Version lead(std::uint32_t group, const std::string& disk = "a") {
    return commit(BeginEpoch{keyOf(group), {disk}}).lastVersion;
  }

  void listLogOn(Disks disks) {
    commit(ListLogCopies{keyOf(0), stream(0).epoch, LogCopies{std::move(disks), supervisor()}});
  }

  [[nodiscard]] SupervisorState state() const { return ledger.catalog.stateOf(id); }
  [[nodiscard]] SupervisorEntry supervisor() const { return state().supervisor.value(); }
  [[nodiscard]] StreamEntry stream(std::uint32_t group) const {
    return ledger.catalog.streams.at(keyOf(group));
  }

  SupervisorId id = keyOf(0).supervisor;
  Ledger ledger;
};

}  // namespace henge::test
