#include "base/file_system.hpp"

#include "tests/support/assertions.hpp"
#include "tests/support/memory_file_system.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tests/support/thread_pool.hpp"

namespace henge {
namespace {

std::string contentsOf(FileSystem& files, const Path& path) {
  return std::string(files.map(path).bytes());
}

TEST_CASE("A durable file is created once and never overwritten") {
  const test::TemporaryFolder folder;
  auto& files = localFileSystem();
  const auto path = folder.path() / "a/b/record";
  const std::string first = GENERATE("", "first");
  CHECK(createDurably(files, path, first));
  CHECK_FALSE(createDurably(files, path, "second"));
  CHECK(contentsOf(files, path) == first);
  CHECK(files.list(path.parent_path()) == std::vector<std::string>{"record"});
}

TEST_CASE("Of writers that race for a name exactly one wins") {
  const test::TemporaryFolder folder;
  const auto path = folder.path() / "journal/1";
  test::ThreadPool pool(4);
  std::vector<int> won(8);
  parallelFor(pool, won.size(), [&](std::size_t writer, std::size_t /*lane*/) {
    won[writer] = createDurably(localFileSystem(), path, std::to_string(writer)) ? 1 : 0;
  });
  CHECK(std::ranges::count(won, 1) == 1);
  CHECK(won.at(std::stoul(contentsOf(localFileSystem(), path))) == 1);
}

TEST_CASE("After a power loss at any step a file is whole or absent") {
  const Path path = GENERATE("/data/journal/1", "data/1", "1");
  CAPTURE(path);
  bool acknowledged = false;
  for (std::size_t changes = 0; !acknowledged; ++changes) {
    REQUIRE(changes < 100);
    test::MemoryFileSystem files;
    files.failAfter(changes);
    acknowledged = attempt([&] { return createDurably(files, path, "whole"); }).ok();
    files.losePower();
    if (acknowledged || files.exists(path)) {
      CHECK(contentsOf(files, path) == "whole");
    }
  }
}

TEST_CASE("A file is durable in a folder that an interrupted writer left unsynced") {
  test::MemoryFileSystem files;
  files.failAfter(GENERATE(1, 2, 3, 4));
  CHECK_FAILS(createDurably(files, "/data/journal/1", "lost"), Unavailable, "disk has failed");
  files.failAfter(SIZE_MAX);
  CHECK(createDurably(files, "/data/journal/2", "kept"));
  files.losePower();
  CHECK(contentsOf(files, "/data/journal/2") == "kept");
}

TEST_CASE("A folder is durable however its path is spelled") {
  test::MemoryFileSystem files;
  createFolders(files, GENERATE("a/b", "a/b/", "./a//b"));
  files.losePower();
  CHECK(files.exists("a/b"));
}

TEST_CASE("Spilled bytes are readable and leave no name behind") {
  const test::TemporaryFolder folder;
  const std::string bytes(100'000, 'x');
  const auto part = spillToDisk(localFileSystem(), folder.path(), bytes + "end").slice(bytes.size(), 3);
  CHECK(std::string(part.bytes()) == "end");
  CHECK(localFileSystem().list(folder.path()).empty());
}

TEST_CASE("Only half-written files are cleared away") {
  const test::TemporaryFolder folder;
  auto& files = localFileSystem();
  createDurably(files, folder.path() / "b", "");
  createDurably(files, folder.path() / "a", "");
  files.writeTemporary(folder.path(), "half");
  removeTemporaries(files, folder.path());
  CHECK(files.list(folder.path()) == std::vector<std::string>{"a", "b"});
}

TEST_CASE("A file error names the path") {
  const test::TemporaryFolder folder;
  auto& files = localFileSystem();
  const auto missing = folder.path() / "missing";
  CHECK_FAILS(files.map(missing), Unavailable, missing.string() + "]: No such file");
  CHECK_FAILS(files.list(missing), Unavailable, missing.string());
  CHECK_NOTHROW(files.remove(missing));
  createDurably(files, folder.path() / "file", "");
  CHECK_FAILS(createDurably(files, folder.path() / "file/below", ""), Unavailable, "Not a directory");
}

}  // namespace
}  // namespace henge
