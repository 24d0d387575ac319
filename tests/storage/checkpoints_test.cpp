#include "storage/checkpoints.hpp"

#include "tests/storage/stores.hpp"

namespace henge::test {
namespace {

struct Checkpointed : Stores {
  Checkpointed() { limits.pieceBytes = 500; }

  /// Each is three records and a checkpoint.
  static void runRounds(MetadataStore& store, int rounds, Position term = {}) {
    for (int round = 0; round < rounds; ++round) {
      for (int record = 0; record < 3; ++record) {
        submit(store, std::to_string(following(store.position()).value), term);
      }
      store.checkpoint({}, term);
    }
  }

  /// Leaves checkpoints at 6 and 9, and records from 6 to 10.
  std::string fill() {
    auto store = open("first");
    runRounds(store, 3);
    submit(store, "last");
    return everythingIn(store);
  }

  Path fileOf(std::size_t newest, std::string_view suffix) {
    return "/deep/" + listCheckpoints(*journal).finished.at(newest).folder + std::string(suffix);
  }

  void replaceFile(const Path& path, std::string_view bytes) {
    files.remove(path);
    createDurably(files, path, bytes);
  }
};

TEST_CASE_METHOD(Checkpointed, "a checkpoint alone brings back every kind of entry") {
  auto store = open("first");
  commitHistory(store);
  store.checkpoint({});
  CHECK(files.list(fileOf(0, "")).size() > 3);
  journal->clear("journal", {});
  // The second time it is opened, its last record is not there to be compared.
  for (int times = 0; times < 2; ++times) {
    const auto restored = open("empty");
    CHECK(everythingIn(restored) == everythingIn(store));
    CHECK(taskIn(restored, "ended").value().state == TaskState::Succeeded);
    CHECK(restored.read([](const auto& tables) { return tables.listHistory({}); }).size() == 3);
    CHECK(restored.catalog().overlordTerm.value == 11);
    CHECK(restored.catalog().holds.contains("export"));
  }
}

TEST_CASE_METHOD(Checkpointed, "a checkpoint is due every so many records, whoever wrote the last") {
  limits.checkpointRecords = 2;
  auto store = open("first");
  submit(store, "a");
  CHECK_FALSE(store.isCheckpointDue());
  submit(store, "b");
  CHECK(store.isCheckpointDue());
  store.checkpoint({});
  submit(store, "c");
  CHECK_FALSE(store.isCheckpointDue());
  CHECK_FALSE(open("empty").isCheckpointDue());
}

TEST_CASE_METHOD(Checkpointed, "two checkpoints are kept, and the records from the earlier one on") {
  const auto all = fill();
  CHECK(journal->list("journal").size() == 5);
  CHECK(journal->list("checkpoints").size() == 5);
  CHECK(listCheckpoints(*journal).keptFrom.value == 6);
  CHECK(everythingIn(open("first")) == all);
  CHECK(everythingIn(open("empty")) == all);
}

TEST_CASE_METHOD(Checkpointed, "a disk that is behind the trim is restored, at a start and on a standby") {
  submitAll({"a"});
  std::ignore = open("stopped");
  auto standby = open("standby");
  auto leader = open("first");
  runRounds(leader, 3);
  standby.catchUp();
  CHECK(codec::encode(standby.catalog().snapshot()) == codec::encode(leader.catalog().snapshot()));
  CHECK(everythingIn(open("stopped")) == everythingIn(leader));
}

TEST_CASE_METHOD(Checkpointed, "a disk is not restored from another's deep storage") {
  submitAll({"a"});
  journal = openFolderStorage(files, "/other");
  auto stranger = open("stranger");
  runRounds(stranger, 3);
  CHECK_FAILS(open("first"), Corrupt, "[/other]; check --deep-storage");
  journal = openFolderStorage(files, "/deep");
  CHECK(taskIn(open("first"), "a"));
}

TEST_CASE_METHOD(Checkpointed, "one damaged file is made up for by the others") {
  const auto all = fill();
  const std::vector<std::function<void()>> harms{
      [&] { replaceFile(fileOf(0, ".manifest"), "damaged"); }, [&] { files.remove(fileOf(0, "/2.piece")); },
      [&] { replaceFile(fileOf(0, "/1.piece"), files.map(fileOf(0, "/0.piece")).bytes()); },
      [&] { files.remove(fileOf(1, "/0.piece")); }, [&] { overwrite(8, "damaged"); }};
  const auto harm = GENERATE(range(0, 5));
  CAPTURE(harm);
  harms.at(harm)();
  CHECK(everythingIn(open("empty")) == all);
}

TEST_CASE_METHOD(Checkpointed, "a checkpoint with any byte changed is refused by the name of that file") {
  fill();
  const auto path = fileOf(0, GENERATE(as<std::string>{}, ".manifest", "/0.piece"));
  const auto name = listCheckpoints(*journal).finished.at(0);
  const std::string sound(files.map(path).bytes());
  for (std::size_t at = 0; at < sound.size(); ++at) {
    auto damaged = sound;
    damaged[at] ^= 0x10;
    replaceFile(path, damaged);
    CHECK_THROWS_WITH(verifyCheckpoint(*journal, name, {}), Catch::Contains(path.filename().string()));
  }
}

TEST_CASE_METHOD(Checkpointed, "a file of a later format is not passed over as a damaged one is") {
  fill();
  const auto path =
      std::array{fileOf(0, ".manifest"), fileOf(0, "/1.piece"), pathOf(10)}.at(GENERATE(0, 1, 2));
  replaceFile(path, "\2" + std::string(files.map(path).bytes().substr(1)));
  CHECK_FAILS(open("empty"), Conflict,
              path.filename().string() + "] in deep storage [/deep] has format version 2, and this release");
}

TEST_CASE_METHOD(Checkpointed, "a disk gets past a bad record by a later checkpoint") {
  submitAll({"a"});
  auto leader = open("leader");
  runRounds(leader, 1);
  GENERATE(true, false) ? files.remove(pathOf(3)) : overwrite(3, "damaged");
  CHECK(everythingIn(open("first")) == everythingIn(leader));
}

TEST_CASE_METHOD(Checkpointed, "a start is refused if the checkpoints and the journal do not add up") {
  fill();
  files.remove(fileOf(0, "/1.piece"));
  SECTION("both checkpoints") {
    replaceFile(fileOf(1, "/1.piece"), "damaged");
    CHECK_FAILS(open("empty"), Corrupt, "no checkpoint is whole: [checkpoints/00000000000000000006");
    CHECK(taskIn(open("first"), "last"));
  }
  SECTION("the newest, and the records up to it") {
    files.remove(pathOf(9));
    files.remove(pathOf(10));
    CHECK_FAILS(open("empty"), Corrupt, "Record 9 is missing");
  }
}

TEST_CASE_METHOD(Checkpointed, "the journal is not trimmed behind a damaged checkpoint") {
  fill();
  files.remove(fileOf(0, "/1.piece"));
  auto store = open("first");
  runRounds(store, 1);
  CHECK(listCheckpoints(*journal).keptFrom.value == 6);
  runRounds(store, 1);
  CHECK(listCheckpoints(*journal).keptFrom.value == 13);
  CHECK(journal->list("checkpoints").size() == 5);
}

TEST_CASE_METHOD(Checkpointed, "a writer that was frozen past a trim commits nothing") {
  auto frozen = open("frozen");
  const auto old = frozen.takeOver(++writers, kNow);
  std::ignore = open("stopped");
  auto standby = open("standby");
  auto leader = open("leader");
  const auto term = leader.takeOver(++writers, kNow);
  runRounds(leader, 3, term);

  CHECK_FAILS(submit(frozen, "stray", old), Unavailable, "taken over");
  CHECK(frozen.position() == old);
  // It follows on from the others' last record, as the true one did.
  REQUIRE(readJournal(*journal, term).value().transaction.value == "submit stray");
  CHECK(everythingIn(open("stopped")) == everythingIn(leader, term));
  for (auto* store : {&standby, &frozen}) {
    CHECK_FALSE(taskIn(*store, "stray", store->takeOver(++writers, kNow)));
  }
  runRounds(frozen, 1, frozen.position());
  CHECK_FALSE(readJournal(*journal, term));
}

TEST_CASE_METHOD(Checkpointed, "a transaction applies once, however long ago it was sent") {
  limits.transactionIds = 9;
  GENERATE(true, false) ? limits.replies = 7 : limits.replyBytes = 1;
  const auto send = [](MetadataStore& store, int number, Timestamp now) {
    const Timestamp issued = kNow + (number * 1s);
    return store.commit({{std::to_string(number)}, BeginRewrite{}, {}, issued}, std::max(issued, now));
  };
  std::vector<std::string> replies(1);
  auto first = open("first");
  for (int number = 1; number <= 12; ++number) {
    replies.push_back(codec::encode(send(first, number, kNow)));
    if (number % 3 == 0) {
      first.checkpoint({});
    }
  }
  auto store = open("empty");
  const auto later = kNow + 1h;
  const int firstAnswered = limits.replies == 7 ? 6 : 9;
  for (int number = 1; number <= 12; ++number) {
    if (number >= firstAnswered) {
      CHECK(codec::encode(send(store, number, later)) == replies.at(number));
    } else {
      CHECK_FAILS(send(store, number, later), Conflict, number <= 3 ? "too long ago to tell" : "as record");
    }
  }
  CHECK(send(store, 13, later).position.value == 13);
}

TEST_CASE_METHOD(Checkpointed, "the tables do not grow with the number of transactions") {
  limits.transactionIds = limits.replies = 5;
  auto store = open("first");
  std::vector<std::size_t> sizes;
  for (int number = 100; number < 200; ++number) {
    store.commit({{std::to_string(number)}, ApplyRules{}}, kNow);
    sizes.push_back(everythingIn(store).size());
  }
  CHECK(sizes.back() == sizes.at(10));
}

TEST_CASE("a power loss at any step of a checkpoint or a trim loses nothing") {
  bool interrupted = true;
  for (std::size_t steps = 0; interrupted; ++steps) {
    CAPTURE(steps);
    Checkpointed stores;
    stores.limits.pieceBytes = 2000;
    auto store = stores.open("first");
    Checkpointed::runRounds(store, 2);
    Stores::submit(store, "last");
    stores.files.failAfter(steps);
    interrupted = !attempt([&] { store.checkpoint({}); }).ok();
    stores.files.losePower();

    auto restored = stores.open("empty");
    CHECK(everythingIn(restored) == everythingIn(store));
    Checkpointed::runRounds(restored, 2);
    CHECK(stores.journal->list("journal").size() == 4);
    CHECK(stores.journal->list("checkpoints").size() == 5);
  }
}

}  // namespace
}  // namespace henge::test
