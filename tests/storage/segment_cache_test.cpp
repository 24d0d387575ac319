#include "storage/segment_cache.hpp"

#include "segment/format/layout.hpp"
#include "segment/segment_writer.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/columns.hpp"
#include "tests/support/memory_file_system.hpp"

namespace henge::test {
namespace {

struct CachedSegment {
  static std::string bytesOf(const std::string& id) {
    SegmentWriter writer(id, 1, SegmentWriter::Bitmaps::Build);
    writer.add("name", *columnOf(ValueType::String, {id}));
    return writer.finish();
  }

  static Value nameIn(const Table& table) { return rowsOf(*table.find("name")).at(0).at(0); }

  CachedSegment() { deepStorage->create(file.key, bytes); }

  SegmentCache openCache() { return {disk, "/cache", *deepStorage, memory}; }

  MemoryBudget memory{kGiB};
  MemoryFileSystem shared;
  MemoryFileSystem disk;
  std::unique_ptr<DeepStorage> deepStorage = openFolderStorage(shared, "/deep");
  std::string bytes = bytesOf("wiki");
  SegmentFile file{{"wiki"}, "segments/1/0.henge", bytes.size(), checksum(bytes)};
};

TEST_CASE_METHOD(CachedSegment, "deep storage never changes a file") {
  CHECK_FALSE(deepStorage->create(file.key, "other"));
  shared.losePower();
  CHECK(deepStorage->read(file.key).value().bytes() == bytes);
  CHECK_FALSE(deepStorage->read("segments/none"));
}

TEST_CASE_METHOD(CachedSegment, "a copy serves after a restart, and an open table outlives its copy") {
  CHECK(nameIn(openCache().open(file).table) == Value("wiki"));
  disk.losePower();
  shared.remove("/deep/" + file.key);
  const auto cache = openCache();
  CHECK(cache.keys() == std::vector{file.key});
  const auto table = cache.open(file).table;
  cache.remove(file.key);
  CHECK(cache.keys().empty());
  CHECK(nameIn(table) == Value("wiki"));
  CHECK_FAILS(cache.open(file), NotFound, "must share one --deep-storage");
}

TEST_CASE_METHOD(CachedSegment, "a copy that is cut short, or is another segment, is fetched again") {
  for (const auto& copy : {std::string(), bytes.substr(0, bytes.size() - 8), bytesOf("other")}) {
    const auto cache = openCache();
    cache.remove(file.key);
    createDurably(disk, "/cache/segments+1+0.henge", copy);
    CHECK(cache.keys() == std::vector{file.key});
    CHECK(nameIn(cache.open(file).table) == Value("wiki"));
  }
}

TEST_CASE_METHOD(CachedSegment,
                 "a copy with any one byte damaged gives the right value, or names its segment") {
  const auto cache = openCache();
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    auto copy = bytes;
    copy[at] ^= 1;
    cache.remove(file.key);
    createDurably(disk, "/cache/segments+1+0.henge", copy);
    const auto table = cache.open(file).table;
    auto name = attempt([&] { return nameIn(table); });
    REQUIRE((name.ok() ? name.value() == Value("wiki") : damagedSegmentIn(name.error()) == file.id));
  }
}

TEST_CASE_METHOD(CachedSegment, "the error of a damaged block names its segment") {
  const std::string id = "odd [name] is damaged: really";
  auto copy = bytesOf(id);
  copy[0] ^= 1;
  const auto table = openSegment(Blob(copy), "copy", memory).table;
  const auto name = attempt([&] { return nameIn(table); });
  REQUIRE_FALSE(name.ok());
  CHECK(damagedSegmentIn(name.error()) == SegmentId{id});
  CHECK_FALSE(damagedSegmentIn({ErrorKind::InvalidInput, name.error().what()}));
  CHECK_FALSE(damagedSegmentIn({ErrorKind::Corrupt, "An aggregator's state is damaged"}));
}

TEST_CASE_METHOD(CachedSegment, "a failing local disk is not taken for an outage of deep storage") {
  const auto cache = openCache();
  disk.failAfter(0);
  CHECK_FAILS(cache.open(file), ResourceLimit, "The disk has failed");
}

TEST_CASE_METHOD(CachedSegment, "a file that is damaged in deep storage is not copied") {
  ++file.checksum;
  CHECK_FAILS(openCache().open(file), Corrupt, "[segments/1/0.henge] in deep storage [/deep] is damaged");
  CHECK(openCache().keys().empty());
}

TEST_CASE_METHOD(CachedSegment, "a segment of a later format is refused by its version, and stays stored") {
  bytes[bytes.size() - sizeof(format::Trailer) + offsetof(format::Trailer, version)] = 2;
  const SegmentFile later{file.id, "segments/1/1.henge", bytes.size(), checksum(bytes)};
  deepStorage->create(later.key, bytes);
  CHECK_FAILS(openCache().open(later), Corrupt,
              "1.henge] has format version 2, and this release reads version 1");
  CHECK(deepStorage->read(later.key).value_or(Blob()).bytes() == bytes);
}

TEST_CASE_METHOD(CachedSegment, "a fetch that is interrupted at any step leaves a whole copy or nothing") {
  bool interrupted = true;
  for (std::size_t steps = 0; interrupted; ++steps) {
    const auto cache = openCache();
    cache.remove(file.key);
    disk.failAfter(steps);
    interrupted = !attempt([&] { return cache.open(file); }).ok();
    disk.failAfter(SIZE_MAX);
    const auto keys = openCache().keys();
    CHECK((keys.empty() || keys == std::vector{file.key}));
    CHECK(nameIn(cache.open(file).table) == Value("wiki"));
  }
}

}  // namespace
}  // namespace henge::test
