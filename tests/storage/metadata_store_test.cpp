#include "storage/metadata_store.hpp"

#include "base/codec.hpp"
#include "tests/storage/samples.hpp"
#include "tests/support/memory_file_system.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {
namespace {

/// A journal in memory, and real folders for RocksDB.
struct Stores {
  MetadataStore open(const std::string& name) { return {folder.path() / name, *journal, ++writers}; }

  static Record submit(MetadataStore& store, const std::string& task) {
    return store.commit({{"submit " + task}, submitOf(task)}, kNow);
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
};

/// Leaves an entry of every kind, live and past.
void commitHistory(MetadataStore& store) {
  const auto commit = [&](const Change& change) {
    return store.commit({{std::to_string(store.catalog().position.value)}, change}, kNow);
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
}

TEST_CASE_METHOD(Stores, "a list has the tasks that run, and those that ended since a time") {
  auto store = open("first");
  submit(store, "running");
  for (const auto& [task, time] :
       {std::pair{"early", kNow}, {"also late", kNow + 1ms}, {"late", kNow + 1ms}}) {
    submit(store, task);
    store.commit({{fmt::format("stop {}", task)}, StopTasks{TaskId{task}, "enough"}}, time);
  }
  CHECK(store.listTasks(kEternity.start).size() == 4);
  CHECK(store.listTasks(kNow + 1ms).size() == 3);
  CHECK(store.listTasks(kEternity.end).size() == 1);
}

TEST_CASE_METHOD(Stores, "the catalog comes back from RocksDB, and from the journal alone") {
  std::string before;
  {
    auto store = open("first");
    commitHistory(store);
    before = codec::encode(store.catalog().snapshot());
  }
  for (const auto* name : {"first", "empty"}) {
    const auto store = open(name);
    CHECK(codec::encode(store.catalog().snapshot()) == before);
    CHECK(store.catalog().segments.size() == 2);
    CHECK(store.findTask({"ended"}).value().state == TaskState::Succeeded);
    CHECK(store.findTaskSpec({"running"}).value() == "the spec of running");
    CHECK_FALSE(store.findTask({"unknown"}));
  }
}

TEST_CASE_METHOD(Stores, "a transaction applies once, whoever is asked again") {
  submitAll({"a", "b", "a"});
  for (const auto* name : {"first", "empty"}) {
    auto store = open(name);
    CHECK(submit(store, "a").position.value == 1);
    CHECK(store.catalog().position.value == 2);
  }
}

TEST_CASE_METHOD(Stores, "a task's id is never used again, and a refusal leaves no record") {
  auto store = open("first");
  commitHistory(store);
  const auto position = store.catalog().position;
  CHECK_FAILS(submit(store, "ended"), Conflict, "[ended] already exists");
  CHECK_FAILS(submit(store, "running"), Conflict, "[running] already exists");
  CHECK_FALSE(readJournal(*journal, {position.value + 1}));
}

TEST_CASE_METHOD(Stores, "a writer is fenced once another has committed") {
  {
    auto deposed = open("deposed");
    submit(deposed, "a");
    auto successor = open("successor");
    submit(successor, "b");
    CHECK_FAILS(submit(deposed, "c"), Unavailable, "taken over");
    // Its own catalog would say that there is no such task.
    CHECK_FAILS(deposed.commit({{"begin"}, BeginAttempt{{"b"}}}, kNow), Unavailable, "taken over");
    CHECK(submit(successor, "d").position.value == 3);
  }
  const auto restarted = open("deposed");
  CHECK(restarted.findTask({"d"}));
  CHECK_FALSE(restarted.findTask({"c"}));
}

TEST_CASE("a commit that the disk interrupts at any step applies once, and lasts if it was acknowledged") {
  enum class Then : std::uint8_t { LosePower, SendAgain, Restart };
  const auto then = GENERATE(Then::LosePower, Then::SendAgain, Then::Restart);
  bool interrupted = true;
  for (std::size_t steps = 0; interrupted; ++steps) {
    CAPTURE(then, steps);
    Stores stores;
    bool acknowledged = false;
    {
      auto store = stores.open("first");
      Stores::submit(store, "a");
      stores.files.failAfter(steps);
      acknowledged = attempt([&] { Stores::submit(store, "b"); }).ok();
      interrupted = !acknowledged;
      stores.files.failAfter(SIZE_MAX);
      if (then == Then::SendAgain) {
        CHECK(Stores::submit(store, "b").position.value == 2);
        acknowledged = true;
      }
    }
    if (then == Then::Restart) {
      acknowledged = stores.open("first").findTask({"b"}) || acknowledged;
    }
    stores.files.losePower();
    auto store = stores.open("first");
    CHECK(store.findTask({"a"}));
    CHECK((store.findTask({"b"}) || !acknowledged));
    CHECK(Stores::submit(store, "b").position.value == 2);
    CHECK(store.catalog().position.value == 2);
  }
}

TEST_CASE_METHOD(Stores, "metadata refuses a deep storage that is not its own") {
  submitAll({"a"});
  journal = openFolderStorage(files, "/other");
  CHECK_FAILS(open("first"), Corrupt, "[/other]; check --deep-storage");
  {
    auto stranger = open("stranger");
    submit(stranger, "b");
  }
  CHECK_FAILS(open("first"), Corrupt, "[/other]; check --deep-storage");
}

TEST_CASE_METHOD(Stores, "a record that is changed or cut at any byte is refused") {
  submitAll({"a"});
  const auto good = recordAt(1);
  for (std::size_t at = 0; at < good.size(); ++at) {
    auto changed = good;
    changed[at] ^= 0x10;
    for (const auto& bad : {changed, good.substr(0, at)}) {
      overwrite(1, bad);
      CHECK_FAILS(readJournal(*journal, {1}), Corrupt, "01.record] in deep storage [/deep]");
    }
  }
  CHECK_FAILS(open("empty"), Corrupt, "is damaged");
}

TEST_CASE_METHOD(Stores, "a journal that cannot be followed to its end is refused") {
  submitAll({"a", "b", "c", "d"});
  SECTION("a newer format") {
    overwrite(2, "\2" + recordAt(2).substr(1));
    CHECK_FAILS(open("empty"), Corrupt, "has format version 2, and this release reads version 1");
  }
  SECTION("a record under another's name") {
    overwrite(2, recordAt(3));
    CHECK_FAILS(open("empty"), Corrupt, "holds record 3");
  }
  SECTION("lost records") {
    files.remove(pathOf(2));
    files.remove(pathOf(3));
    CHECK_FAILS(open("empty"), Corrupt, "Record 2 is missing");
  }
}

}  // namespace
}  // namespace henge::test
