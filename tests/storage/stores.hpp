// Metadata stores for tests.
#pragma once

#include "base/codec.hpp"
#include "storage/metadata_store.hpp"
#include "tests/storage/samples.hpp"
#include "tests/support/memory_file_system.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {

/// A journal in memory, and real folders for RocksDB.
struct Stores {
  MetadataStore open(const std::string& name) { return {folder.path() / name, *journal, ++writers, limits}; }

  static Record submit(MetadataStore& store, const std::string& task, Position term = {}) {
    return store.commit({{"submit " + task}, submitOf(task)}, kNow, term);
  }

  void submitAll(std::initializer_list<std::string> tasks) {
    auto store = open("first");
    for (const auto& task : tasks) {
      submit(store, task);
    }
  }

  static Path pathOf(int position) { return fmt::format("/deep/journal/{:020}.record", position); }

  std::string recordAt(int position) { return std::string(files.map(pathOf(position)).bytes()); }

  void overwrite(int position, std::string_view bytes) {
    files.remove(pathOf(position));
    createDurably(files, pathOf(position), bytes);
  }

  MemoryFileSystem files;
  std::unique_ptr<DeepStorage> journal = openFolderStorage(files, "/deep");
  TemporaryFolder folder;
  std::uint64_t writers = 0;
  MetadataLimits limits;
};

/// Leaves an entry of every kind, live and past.
inline void commitHistory(MetadataStore& store) {
  const auto commit = [&](const Change& change) {
    return store.commit({{std::to_string(store.position().value)}, change}, kNow);
  };
  commit(PutSupervisor{{wikiStream(), "{}"}});
  commit(PutSupervisor{{{"wiki", {"gone"}}, "{}"}});
  commit(EndSupervisor{{"gone"}});
  const auto epoch = commit(BeginEpoch{wikiStream()}).lastVersion;
  commit(AddPartitions{wikiStream(), epoch, offsetsOf({0})});
  const std::vector streamed{segmentOf("hidden", hours(0, 1)), segmentOf("halved", hours(1, 3))};
  commit(AppendGeneration{wikiStream(), epoch, 0, offsetsOf({0}), offsetsOf({8}), streamed});
  commit(submitOf("ended"));
  const auto attempt = commit(BeginAttempt{{"ended"}}).lastVersion;
  commit(
      EndTask{{"ended"}, attempt, {.segments = {segmentOf("new", hours(0, 2))}, .replaced = {hours(0, 2)}}});
  commit(submitOf("running"));
  commit(TakeOverTasks{});
  commit(HoldFiles{"export", "wiki"});
}

inline std::optional<TaskEntry> taskIn(const MetadataStore& store, const std::string& id,
                                       Position term = {}) {
  return store.read([&](const MetadataTables& tables) { return tables.findTask({id}); }, term);
}

/// Every key and value in RocksDB, and the catalog in memory.
inline std::string everythingIn(const MetadataStore& store, Position term = {}) {
  const auto readAll = [](const MetadataTables& tables) {
    const auto dump = tables.dump();
    auto bytes = codec::encode(dump.head) + codec::encode(tables.catalog().snapshot());
    while (const auto piece = dump.nextPiece()) {
      bytes += piece->bytes();
    }
    return bytes;
  };
  return store.read(readAll, term);
}

}  // namespace henge::test
