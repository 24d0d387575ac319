#include "storage/metadata_store.hpp"

#include <rocksdb/db.h>

#include "storage/stored_file.hpp"
#include "tests/storage/stores.hpp"

namespace henge::test {
namespace {

TEST_CASE_METHOD(Stores, "a list has the tasks that run, and those that ended since a time") {
  auto store = open("first");
  submit(store, "running");
  for (const auto& [task, time] :
       {std::pair{"early", kNow}, {"also late", kNow + 1ms}, {"late", kNow + 1ms}}) {
    submit(store, task);
    store.commit({{fmt::format("stop {}", task)}, StopTasks{TaskId{task}, "enough"}}, time);
  }
  const auto listSince = [&](Timestamp since) {
    return store.read([&](const MetadataTables& tables) { return tables.listTasks(since); });
  };
  CHECK(listSince(kEternity.start).size() == 4);
  CHECK(listSince(kNow + 1ms).size() == 3);
  CHECK(listSince(kEternity.end).size() == 1);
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
    CHECK(taskIn(store, "ended").value().state == TaskState::Succeeded);
    CHECK(store.read([](const auto& tables) { return tables.findTaskSpec({"running"}); }).value() ==
          "the spec of running");
    CHECK_FALSE(taskIn(store, "unknown"));
  }
}

TEST_CASE_METHOD(Stores, "a transaction applies once, whoever is asked again") {
  submitAll({"a", "b", "a"});
  for (const auto* name : {"first", "empty"}) {
    auto store = open(name);
    CHECK(submit(store, "a").position.value == 1);
    CHECK(store.position().value == 2);
  }
}

TEST_CASE_METHOD(Stores, "a task's id is never used again, and a refusal leaves no record") {
  auto store = open("first");
  commitHistory(store);
  const auto position = store.position();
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
  CHECK(taskIn(restarted, "d"));
  CHECK_FALSE(taskIn(restarted, "c"));
}

TEST_CASE_METHOD(Stores, "a standby follows the leader, and then ends its term") {
  auto leader = open("leader");
  auto standby = open("standby");
  const auto first = leader.takeOver(++writers, kNow);
  const auto reply = submit(leader, "a", first);
  standby.catchUp();
  CHECK(standby.position() == reply.position);
  CHECK_FAILS(submit(standby, "b"), Unavailable, "taken over");
  submit(leader, "b", first);
  leader.confirmTerm(first);

  const auto second = standby.takeOver(++writers, kNow);
  CHECK(second.value == 4);
  SECTION("found by a commit") {
    CHECK_FAILS(submit(leader, "c", first), Unavailable, "taken over");
  }
  SECTION("found by a look") {
    CHECK_FAILS(leader.confirmTerm(first), Unavailable, "taken over");
  }
  SECTION("found by catching up") {
    leader.catchUp();
    CHECK(leader.position() == second);
  }
  CHECK_FALSE(leader.leads(first));
  CHECK_FAILS(taskIn(leader, "a", first), Unavailable, "taken over");
  CHECK(submit(standby, "a", second).position == reply.position);
  CHECK(submit(standby, "c", second).position.value == 5);
}

TEST_CASE_METHOD(Stores, "a new term ends the earlier ones of the same store") {
  auto store = open("first");
  const auto first = store.takeOver(++writers, kNow);
  const auto second = store.takeOver(++writers, kNow);
  CHECK_FAILS(submit(store, "a"), Unavailable, "taken over");
  CHECK_FAILS(submit(store, "a", first), Unavailable, "taken over");
  CHECK(submit(store, "a", second).position.value == 3);
}

TEST_CASE_METHOD(Stores, "a deposed overlord commits nothing, but is told what it had committed") {
  const auto submitAs = [](MetadataStore& store, Position term, const std::string& task) {
    return store.commit({{task}, submitOf(task), term}, kNow).position.value;
  };
  {
    auto store = open("first");
    CHECK(submitAs(store, store.commit({{"one"}, TakeOverTasks{}}, kNow).position, "a") == 2);
    store.commit({{"two"}, TakeOverTasks{}}, kNow);
  }
  for (const auto* name : {"first", "empty"}) {
    auto store = open(name);
    CHECK(store.catalog().snapshot().overlordTerm.value == 3);
    CHECK_FAILS(submitAs(store, {1}, "b"), Conflict, "Another overlord has taken over");
    CHECK(submitAs(store, {1}, "a") == 2);
    CHECK(submitAs(store, {3}, "c") == 4);
  }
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
      acknowledged = taskIn(stores.open("first"), "b") || acknowledged;
    }
    stores.files.losePower();
    auto store = stores.open("first");
    CHECK(taskIn(store, "a"));
    CHECK((taskIn(store, "b") || !acknowledged));
    CHECK(Stores::submit(store, "b").position.value == 2);
    CHECK(store.position().value == 2);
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
      CHECK_THROWS_WITH(readJournal(*journal, {1}), Catch::Contains("01.record] in deep storage [/deep]"));
    }
  }
  CHECK_FAILS(open("empty"), Corrupt, "is damaged");
}

TEST_CASE_METHOD(Stores, "a damaged last record is never dropped, and the tables that have it make it good") {
  submitAll({"a", "b"});
  const auto all = everythingIn(open("first"));
  auto damaged = recordAt(2);
  damaged.back() ^= 0x10;
  overwrite(2, damaged);
  CHECK_FAILS(open("empty"), Corrupt, "02.record] in deep storage [/deep] is damaged");
  CHECK(everythingIn(open("first")) == all);
  CHECK(everythingIn(open("empty")) == all);
}

TEST_CASE_METHOD(Stores, "tables of another journal do not stand in for a damaged record") {
  submitAll({"a", "b"});
  files.remove(pathOf(1));
  files.remove(pathOf(2));
  {
    auto other = open("other");
    submit(other, "c");
    submit(other, "d");
  }
  overwrite(2, "damaged");
  CHECK_FAILS(open("first"), Corrupt, "02.record] in deep storage [/deep] is damaged");
  CHECK(journal->list("checkpoints").empty());
}

TEST_CASE_METHOD(Stores, "tables of a later format are refused by their version, and stay as they are") {
  submitAll({"a"});
  const auto exchangeHead = [&](const std::string& head) {
    rocksdb::DB* opened = nullptr;
    REQUIRE(rocksdb::DB::Open({}, (folder.path() / "first").string(), &opened).ok());
    const std::unique_ptr<rocksdb::DB> database(opened);
    std::string before;
    REQUIRE((database->Get({}, "head", &before).ok() && database->Put({}, "head", head).ok()));
    return before;
  };
  // It counts more fields than this release knows.
  const auto later = codec::encode(std::pair(99U, 2U));
  const auto own = exchangeHead(later);
  CHECK_FAILS(open("first"), Conflict, "/first] has format version 2, and this release reads version 1");
  CHECK(exchangeHead(own) == later);
  CHECK(taskIn(open("first"), "a"));
}

TEST_CASE_METHOD(Stores, "what a crashed writer left half written goes, and its records stay") {
  submitAll({"a"});
  std::ignore = files.writeTemporary("/deep/journal", "half");
  open("first").removeLeftovers();
  CHECK(files.list("/deep/journal") == std::vector{pathOf(1).filename().string()});
}

TEST_CASE_METHOD(Stores, "a journal that cannot be followed to its end is refused") {
  submitAll({"a", "b", "c", "d"});
  SECTION("a newer format") {
    overwrite(2, "\2" + recordAt(2).substr(1));
    CHECK_FAILS(open("empty"), Conflict, "has format version 2, and this release reads version 1");
  }
  SECTION("a field that a later release has added") {
    auto body = recordAt(2).substr(8) + '\0';
    ++body[0];
    files.remove(pathOf(2));
    createStoredFile(*journal, pathOf(2).lexically_relative("/deep"), 1, body);
    CHECK_FAILS(open("empty"), Conflict,
                "02.record] in deep storage [/deep] cannot be read: The data was written");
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
