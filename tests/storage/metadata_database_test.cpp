// The metadata store on a disk that fails, or that has changed its files.
#include <csignal>
#include <fstream>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/log.hpp"
#include "tests/storage/stores.hpp"

namespace henge::test {
namespace {

/// Lowers one of the process's limits, for as long as it lives.
class UsedUp {
 public:
  UsedUp(int resource, rlim_t left) : resource_(resource), onFileTooLarge_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(resource_, &usual_);
    const rlimit lowered{left, usual_.rlim_max};
    setrlimit(resource_, &lowered);
  }
  UsedUp(const UsedUp&) = delete;
  UsedUp& operator=(const UsedUp&) = delete;
  ~UsedUp() {
    setrlimit(resource_, &usual_);
    std::ignore = std::signal(SIGXFSZ, onFileTooLarge_);
  }

 private:
  int resource_;
  void (*onFileTooLarge_)(int);
  rlimit usual_{};
};

/// Catch2 may write to a file, so it must not be called while a limit is used up.
template <class Work>
auto without(int resource, Work work, rlim_t left = 0) {
  const UsedUp limit(resource, left);
  return attempt(work);
}

TEST_CASE_METHOD(Stores, "RocksDB is read while its disk takes no writes, and is written again afterwards") {
  {
    auto store = open("first");
    commitHistory(store);
    for (int tries = 0; tries < 3; ++tries) {
      CHECK_FAILS(without(RLIMIT_FSIZE, [&] { submit(store, "a"); }).value(), Unavailable, "File too large");
      CHECK(without(RLIMIT_FSIZE, [&] { return taskIn(store, "ended"); }).value());
    }
    const auto position = store.position();
    CHECK(submit(store, "a").position == following(position));
    submit(store, "b");
    CHECK(everythingIn(store) == everythingIn(open("empty")));
  }
  CHECK(everythingIn(open("first")) == everythingIn(open("empty")));
  CHECK_FALSE(std::filesystem::exists(folder.path() / "first.damaged"));
}

TEST_CASE_METHOD(Stores, "RocksDB outlasts a failure at any of the writes with which it opens") {
  auto store = open("first");
  commitHistory(store);
  std::size_t failures = 0;
  for (rlim_t fileBytes = 1; fileBytes < 16 * kKiB; fileBytes += (fileBytes / 2) + 1) {
    CAPTURE(fileBytes);
    const auto task = std::to_string(fileBytes);
    REQUIRE_FALSE(without(RLIMIT_FSIZE, [&] { submit(store, task); }).ok());
    failures += without(RLIMIT_FSIZE, [&] { submit(store, task); }, fileBytes).ok() ? 0 : 1;
    submit(store, task);
  }
  CHECK(failures > 10);
  CHECK(everythingIn(store) == everythingIn(open("empty")));
}

/// Leads the open write-ahead log in that folder to a device that is always full.
void fillLogIn(const Path& folder) {
  const int full = ::open("/dev/full", O_WRONLY | O_CLOEXEC);
  for (const auto& descriptor : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code closed;
    const auto file = std::filesystem::read_symlink(descriptor, closed);
    if (file.extension() == ".log" && std::filesystem::equivalent(file.parent_path(), folder)) {
      ::dup2(full, std::stoi(descriptor.path().filename()));
    }
  }
  ::close(full);
}

TEST_CASE_METHOD(Stores, "RocksDB is written again after a full disk") {
  auto store = open("first");
  for (std::uint64_t number = 1; number <= 5; ++number) {
    const auto task = std::to_string(number);
    fillLogIn(folder.path() / "first");
    CHECK_FAILS(submit(store, task), Unavailable, "No space left");
    // Gives RocksDB's threads time to do harm.
    CHECK(open("standby").position().value == number);
    CHECK(submit(store, task).position.value == number);
  }
  CHECK(everythingIn(store) == everythingIn(open("standby")));
}

TEST_CASE_METHOD(Stores, "RocksDB is written again after the process has run out of files",
                 "[caps_resources]") {
  auto store = open("first");
  const auto submitLarge = [&](const std::string& task) {
    auto change = submitOf(task);
    // More than RocksDB keeps in memory, so the write after it needs new files.
    change.spec = std::string(5 * kMiB, 's');
    store.commit({{task}, std::move(change)}, kNow);
  };
  submitLarge("a");
  for (int tries = 0; tries < 2; ++tries) {
    CHECK_FAILS(without(RLIMIT_NOFILE, [&] { submit(store, "b"); }).value(), Unavailable, "open files");
  }
  CHECK(taskIn(store, "a"));
  CHECK(submit(store, "b").position.value == 2);
  CHECK(submit(store, "c").position.value == 3);
}

TEST_CASE_METHOD(Stores, "RocksDB is not opened again under a checkpoint that reads it") {
  auto store = open("first");
  commitHistory(store);
  auto dump = store.read([](const MetadataTables& tables) { return tables.dump(); });
  CHECK_FALSE(without(RLIMIT_FSIZE, [&] { submit(store, "a"); }).ok());
  CHECK_FAILS(submit(store, "a"), Unavailable, "File too large");
  CHECK(dump.nextPiece());
  dump = {};
  submit(store, "a");
  CHECK(taskIn(store, "a"));
}

/// Has a store with a table file and a log, which each trial gets a copy of.
struct HarmedStores : Stores {
  HarmedStores() {
    log::setLevel(log::Level::Error);
    {
      auto store = open("whole");
      commitHistory(store);
    }
    auto store = open("whole");
    submit(store, "logged");
    everything = everythingIn(store);
  }
  HarmedStores(const HarmedStores&) = delete;
  HarmedStores& operator=(const HarmedStores&) = delete;
  ~HarmedStores() { log::setLevel(log::Level::Info); }

  /// The copy of the file whose name has that in it.
  Path copyWith(std::string_view part) {
    const auto copy = folder.path() / "copy";
    std::filesystem::remove_all(copy);
    std::filesystem::copy(folder.path() / "whole", copy);
    for (const auto& file : std::filesystem::directory_iterator(copy)) {
      if (file.path().filename().string().find(part) != std::string::npos) {
        return file;
      }
    }
    fail(ErrorKind::NotFound, "RocksDB has no file [{}]", part);
  }

  bool copyComesBack() { return everythingIn(open("copy")) == everything; }

  std::string everything;
};

TEST_CASE_METHOD(HarmedStores, "a file of RocksDB that is changed, cut or lost costs the catalog nothing") {
  constexpr std::size_t kPlaces = 12;
  const auto name = GENERATE(as<std::string>{}, "CURRENT", "MANIFEST", ".sst", ".log");
  CAPTURE(name);
  const auto size = std::filesystem::file_size(copyWith(name));
  for (std::size_t at = 0; at < size; at += (size / kPlaces) + 1) {
    CAPTURE(at);
    const auto path = copyWith(name);
    auto bytes = std::string(localFileSystem().map(path).bytes());
    bytes[at] ^= 0x10;
    std::ofstream(path, std::ios::binary) << bytes;
    CHECK(copyComesBack());
    std::filesystem::resize_file(copyWith(name), at);
    CHECK(copyComesBack());
  }
  std::filesystem::remove(copyWith(name));
  CHECK(copyComesBack());
}

TEST_CASE_METHOD(HarmedStores, "damaged metadata is kept beside the new") {
  const auto table = copyWith(".sst");
  std::filesystem::resize_file(table, 1);
  CHECK(copyComesBack());
  CHECK(std::filesystem::file_size(folder.path() / "copy.damaged" / table.filename()) == 1);
}

TEST_CASE_METHOD(Stores, "metadata that is in use is not taken for damaged") {
  auto store = open("first");
  CHECK_FAILS(open("first"), Unavailable, "LOCK");
  CHECK(submit(store, "a").position.value == 1);
}

}  // namespace
}  // namespace henge::test
