#include "storage/retention/garbage.hpp"

#include "base/codec.hpp"
#include "storage/metadata_store.hpp"
#include "tests/storage/retention/ledger.hpp"
#include "tests/support/memory_file_system.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {
namespace {

constexpr Millis kGrace = 10min;

struct Sweeper : Ledger {
  void write(const std::string& folder, const Names& names) const {
    for (const auto& name : names) {
      storage->create(fmt::format("{}/{}", folder, name), "bytes");
    }
  }

  /// Moves the clock on first.
  Swept sweepAfter(Millis time) {
    now += time;
    auto swept = runSweep(planSweep(catalog, now, kGrace), *storage, {});
    commit(ForgetGarbage{swept.finished});
    return swept;
  }

  /// From the disk, since deep storage does not list half-written files.
  [[nodiscard]] Names namesIn(const std::string& folder) {
    const auto path = "/deep/" + folder;
    const auto names = files.exists(path) ? files.list(path) : std::vector<std::string>();
    return {names.begin(), names.end()};
  }

  MemoryFileSystem files;
  std::unique_ptr<DeepStorage> storage = openFolderStorage(files, "/deep");
};

TEST_CASE_METHOD(Sweeper, "what a successful attempt did not publish goes after the grace period, for good") {
  const auto folder = load({{"used", hours(0, 1)}, {"unused", hours(1, 2)}});
  write(folder, {"used", "unused", "left.partial", "shuffle/0/piece"});
  commit(MarkUnused{{"wiki", hours(1, 2)}});
  sweepAfter(kGrace - 1ms);
  CHECK(namesIn(folder).size() == 4);
  sweepAfter(1ms);
  files.losePower();
  CHECK(namesIn(folder) == Names{"used", "unused"});
  CHECK(catalog.garbage.empty());
}

TEST_CASE_METHOD(Sweeper, "age alone deletes nothing") {
  const auto running = folderOf(begin(submitOf("running")));
  const auto streaming = folderOf(commit(BeginEpoch{wikiStream()}).lastVersion);
  commit(PutSupervisor{{wikiStream(), "{}"}});
  commit(EndSupervisor{wikiStream().supervisor});
  for (const auto& folder : {running, streaming, std::string("segments/1")}) {
    write(folder, {"file"});
  }
  sweepAfter(1000 * 24h);
  CHECK(namesIn("segments").size() == 3);
}

TEST_CASE_METHOD(Sweeper,
                 "a retired file has a grace period of its own, and the last takes its folder along") {
  const auto folder = load({{"replaced", hours(0, 1)}, {"killed", hours(1, 3)}});
  write(folder, {"replaced", "killed"});
  now += 1min;
  load({}, {hours(0, 2)});
  sweepAfter(kGrace - 1ms);
  CHECK(namesIn(folder) == Names{"replaced", "killed"});
  commit(MarkUnused{});
  sweepAfter(1ms);
  CHECK(namesIn(folder) == Names{"killed"});
  commit(KillBatch{{"kill"}, begin(killOf("kill")), {}});
  sweepAfter(kGrace);
  CHECK(namesIn("segments").empty());
  CHECK(catalog.garbage.empty());
}

TEST_CASE_METHOD(Sweeper, "a file stays while a task reads it") {
  const auto folder = load({{"input", hours(0, 1)}});
  write(folder, {"input"});
  auto reader = submitOf("reader");
  reader.task.datasource = "copy";
  reader.task.reads = {{"wiki", {kEternity}}};
  const auto attempt = begin(reader);
  load({}, {hours(0, 1)});
  sweepAfter(100 * kGrace);
  CHECK(namesIn(folder) == Names{"input"});
  commit(EndTask{{"reader"}, attempt, {}});
  sweepAfter(0ms);
  CHECK(namesIn("segments").empty());
}

TEST_CASE_METHOD(Sweeper, "what a fenced writer leaves goes, also if it is written late") {
  const bool isStream = GENERATE(false, true);
  const auto folder =
      folderOf(isStream ? commit(BeginEpoch{wikiStream()}).lastVersion : begin(submitOf("a")));
  if (isStream) {
    commit(BeginEpoch{wikiStream()});
  } else {
    const Version attempt = catalog.lastVersion;
    commit(GENERATE_COPY(as<Change>(), BeginAttempt{{"a"}}, EndTask{{"a"}, attempt, {.error = "no"}},
                         StopTasks{TaskId{"a"}, "shut down"}));
  }
  for (const auto pause : {kGrace, kLateWriterWatch - 1ms, 1ms}) {
    CHECK(catalog.garbage.contains(folder));
    write(folder, {"file"});
    sweepAfter(pause);
    CHECK(namesIn("segments").empty());
  }
  CHECK(catalog.garbage.empty());
}

TEST_CASE_METHOD(Sweeper, "a stream's folder keeps what is being published when a segment there goes") {
  const auto epoch = commit(BeginEpoch{wikiStream()}).lastVersion;
  auto segment = segmentOf("old", hours(0, 1));
  segment.file.key = folderOf(epoch) + "/old";
  commit(AppendGeneration{wikiStream(), epoch, 0, {}, {}, {segment}});
  write(folderOf(epoch), {"old", "unpublished"});
  load({}, {hours(0, 1)});
  sweepAfter(kGrace);
  CHECK(namesIn(folderOf(epoch)) == Names{"unpublished"});
}

TEST_CASE_METHOD(Sweeper, "a stream's emptied folder stays only while it has a supervisor") {
  const bool isSupervised = GENERATE(true, false);
  commit(PutSupervisor{{wikiStream(), "{}"}});
  const auto epoch = commit(BeginEpoch{wikiStream()}).lastVersion;
  auto segment = segmentOf("old", hours(0, 1));
  segment.file.key = folderOf(epoch) + "/old";
  commit(AppendGeneration{wikiStream(), epoch, 0, {}, {}, {segment}});
  write(folderOf(epoch), {"old"});
  if (!isSupervised) {
    commit(EndSupervisor{wikiStream().supervisor});
  }
  load({}, {hours(0, 1)});
  sweepAfter(kGrace);
  CHECK(files.exists("/deep/" + folderOf(epoch)) == isSupervised);
}

TEST_CASE_METHOD(Sweeper, "uploads go when their task ends, or when none claims them") {
  auto submit = submitOf("a");
  for (const auto* folder : {"uploads/broken", "uploads/claimed"}) {
    commit(BeginUpload{folder});
    write(folder, {"file"});
    submit.task.uploads = folder;
  }
  const auto attempt = begin(submit);
  sweepAfter(kUploadPatience);
  auto late = submitOf("late");
  late.task.uploads = "uploads/broken";
  CHECK_FAILS(commit(late), Conflict, "send it again");
  sweepAfter(kGrace);
  CHECK(namesIn("uploads") == Names{"claimed"});
  commit(EndTask{{"a"}, attempt, {}});
  sweepAfter(kGrace);
  CHECK(namesIn("uploads").empty());
}

TEST_CASE_METHOD(Sweeper, "a sweep that the disk interrupts is made good by the next") {
  const auto steps = GENERATE(range<std::size_t>(0, 8));
  const auto folder = load({{"old", hours(0, 1)}, {"kept", hours(1, 2)}});
  write(folder, {"old", "kept", "shuffle/piece", "spare"});
  load({}, {hours(0, 1)});
  files.failAfter(steps);
  CHECK(sweepAfter(kGrace).problem == "The disk has failed");
  files.losePower();
  CHECK_FALSE(sweepAfter(0ms).problem);
  CHECK(namesIn(folder) == Names{"kept"});
  CHECK(catalog.garbage.empty());
}

TEST_CASE("clearing a real folder does not follow links") {
  const TemporaryFolder root;
  const auto storage = openFolderStorage(localFileSystem(), root.path());
  for (const auto* key : {"outside/file", "a/kept", "a/deep/er/file"}) {
    storage->create(key, "bytes");
  }
  std::filesystem::create_directory_symlink(root.path() / "outside", root.path() / "a/link");
  storage->clear("a", {"a/kept"});
  CHECK(storage->list("a") == std::vector<std::string>{"a/kept"});
  CHECK(storage->read("outside/file"));
  storage->clear("a", {});
  CHECK_FALSE(std::filesystem::exists(root.path() / "a"));
}

TEST_CASE("unused segments, rules and garbage come back from RocksDB, from the journal and from a snapshot") {
  MemoryFileSystem files;
  const auto journal = openFolderStorage(files, "/deep");
  const TemporaryFolder folder;
  std::string before;
  {
    MetadataStore store(folder.path() / "first", *journal, 1);
    const auto commit = [&](const Change& change) {
      return store.commit({{std::to_string(store.catalog().position.value)}, change}, kNow);
    };
    commit(submitOf("load"));
    const auto attempt = commit(BeginAttempt{{"load"}}).lastVersion;
    commit(
        EndTask{{"load"}, attempt, {.segments = {segmentOf("a", hours(0, 1)), segmentOf("b", hours(1, 2))}}});
    commit(PutRules{"wiki", R"([{"type": "dropForever"}])"});
    commit(ApplyRules{});
    commit(killOf("kill"));
    commit(KillBatch{{"kill"}, commit(BeginAttempt{{"kill"}}).lastVersion, {{"wiki", hours(0, 1)}}});
    commit(ForgetGarbage{{Ledger::folderOf(attempt)}});
    before = codec::encode(store.catalog().snapshot());
  }
  for (const auto* name : {"first", "empty"}) {
    const MetadataStore store(folder.path() / name, *journal, 2);
    Catalog copy;
    copy.apply(store.catalog().snapshot());
    CHECK(codec::encode(copy.snapshot()) == before);
    CHECK(copy.segments.empty());
    CHECK(Ledger::idsIn(copy.unused) == Names{"b"});
    CHECK(copy.garbage.size() == 1);
    CHECK(copy.garbage.contains("segments/a"));
  }
}

}  // namespace
}  // namespace henge::test
