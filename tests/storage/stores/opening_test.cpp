#include "storage/deep_storage_options.hpp"
#include "storage/remote/url.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/memory_file_system.hpp"

namespace henge::test {
namespace {

TEST_CASE("a location names a folder, a bucket or name nodes") {
  using Hosts = std::vector<std::string>;
  CHECK(parseStorageLocation("some/folder").kind == StorageLocation::Kind::Folder);
  const auto bucket = parseStorageLocation("S3://logs/a/b/");
  CHECK(bucket.hosts == Hosts{"logs"});
  CHECK(bucket.pathOf("key") == "a/b/key");
  CHECK(bucket.shown() == "s3://logs/a/b");
  CHECK(parseStorageLocation("s3://logs").pathOf("key") == "key");
  CHECK(parseStorageLocation("webhdfs://a,b:1,[::1]/x").hosts ==
        Hosts{"http://a:9870", "http://b:1", "http://[::1]:9870"});
  CHECK(parseStorageLocation("swebhdfs://a").hosts == Hosts{"https://a:9871"});
}

TEST_CASE("a bad location is refused") {
  CHECK_FAILS(parseStorageLocation("hdfs://a/b"), InvalidInput, "[hdfs://a/b] is not a folder, s3://");
  CHECK_FAILS(parseStorageLocation("s3:///b"), InvalidInput, "names no bucket");
  CHECK_FAILS(parseStorageLocation("s3://a/b//c"), InvalidInput, "an empty name");
  CHECK_FAILS(parseStorageLocation("s3://a/../c"), InvalidInput, "a . or a ..");
  CHECK_FAILS(parseStorageLocation("webhdfs://a,/c"), InvalidInput, "is not a URL");
  CHECK_THROWS_WITH(parseStorageLocation("s3://key:hu/sh@a/c"), !Catch::Contains("hu/sh"));
}

TEST_CASE("a folder that is only to be read is not created") {
  MemoryFileSystem files;
  CHECK_FAILS(openDeepStorage({"/backup"}, files, "/spill", DeepStorageUse::Read), NotFound, "[/backup]");
  CHECK_FALSE(files.exists("/backup"));
}

TEST_CASE("a removal that is tried again is durable, wherever the first try failed") {
  const auto changes = GENERATE(range(0, 6));
  const bool clears = GENERATE(false, true);
  MemoryFileSystem files;
  const auto storage = openFolderStorage(files, "/deep");
  REQUIRE(storage->create("segments/1/gone", "bytes"));
  REQUIRE(storage->create("segments/1/kept", "bytes"));
  const auto remove = [&] {
    clears ? storage->clear("segments/1", {"segments/1/kept"}) : storage->remove("segments/1/gone");
  };
  files.failAfter(changes);
  std::ignore = attempt(remove);
  files.failAfter(SIZE_MAX);
  remove();
  files.losePower();
  CHECK(storage->list("segments/1") == std::vector<std::string>{"segments/1/kept"});
}

TEST_CASE("a folder is unavailable while it is not the one that was opened") {
  MemoryFileSystem files;
  const auto storage = openFolderStorage(files, "/deep");
  const std::string key = GENERATE("storage-id", "part-of-an-export");
  REQUIRE(storage->create(key, "ours"));
  const auto checkIsAway = [&](const char* sign) {
    CHECK_FAILS(storage->create("f/a", "a"), Unavailable, sign);
    CHECK_FAILS(storage->read(key), Unavailable, sign);
    CHECK_FAILS(storage->list("f"), Unavailable, sign);
    CHECK_FAILS(storage->remove(key), Unavailable, sign);
    CHECK_FAILS(storage->clear("f", {}), Unavailable, sign);
    CHECK_FALSE(files.exists("/deep/f"));
  };
  const auto path = Path("/deep") / key;
  files.remove(path);
  checkIsAway("is gone");
  files.remove("/deep");
  checkIsAway("the folder is gone");
  CHECK_FALSE(files.exists("/deep"));
  if (key == "storage-id") {
    createDurably(files, path, "another");
    checkIsAway("its storage-id has changed");
    files.remove(path);
  }
  createDurably(files, path, "ours");
  CHECK(storage->create("f/a", "a"));
}

TEST_CASE("a folder lists no half-written file, and clears it") {
  MemoryFileSystem files;
  const auto storage = openFolderStorage(files, "/deep");
  REQUIRE(storage->create("f/a", "a"));
  files.writeTemporary("/deep/f", "half");
  CHECK(storage->list("f") == std::vector<std::string>{"f/a"});
  storage->clear("f", {});
  CHECK_FALSE(files.exists("/deep/f"));
}

TEST_CASE("A URL's part is decoded whole, and a stray percent sign stays") {
  using namespace std::string_literals;
  CHECK(decodeUrlPart("a%20b+%c3%BC%2 %zz%") == "a b+\xC3\xBC%2 %zz%");
  CHECK(decodeUrlPart("a\0%00b"s) == "a\0\0b"s);
  CHECK(decodeUrlPart("").empty());
}

}  // namespace
}  // namespace henge::test
