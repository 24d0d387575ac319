#include "ingest/stream/push_log.hpp"

#include "tests/support/assertions.hpp"
#include "tests/support/memory_file_system.hpp"

namespace henge::test {
namespace {

using Texts = std::vector<std::string>;

/// Where the frame or seal begins that ends a log's file.
std::size_t startOfLastFrame(const std::string& bytes) {
  return bytes.rfind("\xFFHL");
}

struct LogOnDisk {
  LogOnDisk() { log->clear(); }

  void append(std::int64_t from, const Texts& texts) {
    std::vector<MessageBatch> pushes;
    for (const auto& text : texts) {
      pushes.push_back({.from = {from}, .to = {from + 1}, .payloads = Blob(text)});
      ++from;
    }
    log->append(pushes);
  }

  /// Returns each push that a new process finds, as OFFSET:TEXT.
  Texts reopen() {
    log = logs.open(stream);
    const auto range = log->recover();
    Texts found;
    for (auto next = range.from; next < range.to;) {
      const auto pushes = log->read(next);
      REQUIRE(!pushes.empty());
      for (const auto& push : pushes) {
        found.push_back(fmt::format("{}:{}", push.from.value, push.payloads.bytes()));
        next = push.to;
      }
    }
    return found;
  }

  Texts afterPowerLoss() {
    files.losePower();
    return reopen();
  }

  Path folder() {
    auto names = files.list("/logs");
    std::erase(names, "disk-id");
    return Path("/logs") / names.at(0);
  }

  Path lastFile() { return folder() / files.list(folder()).back(); }
  std::string bytesOf(const Path& file) { return std::string(files.map(file).bytes()); }

  void rewrite(const Path& file, std::string_view bytes) {
    files.remove(file);
    files.append(file, bytes);
  }

  MemoryFileSystem files;
  Random random{1};
  PushLogs logs{files, "/logs", random};
  StreamKey stream{"events", {"events"}};
  std::shared_ptr<PushLog> log = logs.open(stream);
};

TEST_CASE_METHOD(LogOnDisk, "appended pushes survive a power loss, as does the disk's id") {
  append(5, {"a", "b"});
  append(7, {"c"});
  CHECK(afterPowerLoss() == Texts{"5:a", "6:b", "7:c"});
  append(8, {"d"});
  CHECK(afterPowerLoss() == Texts{"5:a", "6:b", "7:c", "8:d"});
  CHECK(log->read({6}).front().payloads.bytes() == "b");
  CHECK(log->read({9}).empty());
  CHECK(PushLogs(files, "/logs", random).disk() == logs.disk());
  CHECK(PushLogs(files, "/other", random).disk() != logs.disk());
}

TEST_CASE_METHOD(LogOnDisk, "a push that recovery finds stays, though its writer never synced it") {
  files.failAfter(1);
  CHECK_FAILS(append(0, {"a"}), Unavailable, "failed");
  files.failAfter(SIZE_MAX);
  CHECK(reopen() == Texts{"0:a"});
  CHECK(afterPowerLoss() == Texts{"0:a"});
}

TEST_CASE_METHOD(LogOnDisk, "a full disk gains no files, and logs nothing of what it refuses") {
  append(0, {"a"});
  files.setFull(true);
  for (int tries = 0; tries < 5; ++tries) {
    CHECK_FAILS(append(1, {"refused"}), ResourceLimit, "full");
  }
  CHECK(files.list(folder()).size() == 1);
  files.setFull(false);
  if (GENERATE(false, true)) {
    CHECK(reopen() == Texts{"0:a"});
  }
  append(1, {"b"});
  CHECK(afterPowerLoss() == Texts{"0:a", "1:b"});
}

TEST_CASE_METHOD(LogOnDisk, "a frame that is torn at any byte is gone whole, and the log goes on") {
  append(0, {"a"});
  const auto file = lastFile();
  const auto kept = bytesOf(file).size();
  append(1, {"b", "c"});
  const auto whole = bytesOf(file).substr(0, startOfLastFrame(bytesOf(file)));
  const bool isZeroFilled = GENERATE(false, true);
  for (auto size = kept; size <= whole.find_last_not_of('\0'); ++size) {
    rewrite(file, whole.substr(0, size) + std::string(isZeroFilled ? whole.size() - size : 0, '\0'));
    REQUIRE(reopen() == Texts{"0:a"});
  }
  append(1, {"d"});
  CHECK(afterPowerLoss() == Texts{"0:a", "1:d"});
}

TEST_CASE_METHOD(LogOnDisk, "events that look like a frame are not taken for one when their own is torn") {
  append(0, {"inner"});
  const auto frame = bytesOf(lastFile());
  log->clear();
  append(0, {"a"});
  append(1, {frame + "and more"});
  const auto whole = bytesOf(lastFile());
  rewrite(lastFile(), whole.substr(0, whole.find("and more")));
  CHECK(reopen() == Texts{"0:a"});
}

TEST_CASE_METHOD(LogOnDisk, "a flipped byte in any frame shows as a log that begins too late") {
  const Texts all{"0:a", "1:b", "2:c"};
  // For each byte, the first offset that can be had without it.
  std::vector<std::int64_t> firstLeft;
  for (std::int64_t offset = 0; offset < std::ssize(all); ++offset) {
    append(offset, {all[offset].substr(2)});
    firstLeft.resize(startOfLastFrame(bytesOf(lastFile())), offset + 1);
    firstLeft.resize(bytesOf(lastFile()).size(), 0);
  }
  const auto file = lastFile();
  const auto whole = bytesOf(file);
  const int bits = GENERATE(0x01, 0x80, 0xFF);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    CAPTURE(at, bits);
    auto damaged = whole;
    damaged[at] = static_cast<char>(damaged[at] ^ bits);
    rewrite(file, damaged);
    REQUIRE(reopen() == Texts(all.begin() + firstLeft[at], all.end()));
    REQUIRE(log->recover() == LogRange{{firstLeft[at]}, {3}});
    REQUIRE(log->lastDamaged() == (firstLeft[at] > 0 ? file : folder()));
  }
}

TEST_CASE_METHOD(LogOnDisk, "a damaged frame does not bring back the pushes whose place it took") {
  append(0, {"never acknowledged"});
  append(0, {"acknowledged"});
  append(1, {"b"});
  auto bytes = bytesOf(lastFile());
  bytes[bytes.rfind("acknowledged")] = 'A';
  rewrite(lastFile(), bytes);
  CHECK(reopen() == Texts{"1:b"});
}

TEST_CASE_METHOD(LogOnDisk, "a damaged file stays until what it has lost is published") {
  append(0, {"first", "second"});
  auto bytes = bytesOf(lastFile());
  bytes[bytes.find("second")] = 'S';
  rewrite(lastFile(), bytes);
  reopen();
  log->trim({1});
  CHECK(log->recover() == LogRange{{2}, {2}});
  log->trim({2});
  CHECK(files.list(folder()).empty());
}

TEST_CASE_METHOD(LogOnDisk, "damage that comes after recovery is an error") {
  append(0, {"first"});
  append(1, {"second"});
  auto bytes = bytesOf(lastFile());
  bytes[bytes.find("second")] = 'S';
  rewrite(lastFile(), bytes);
  CHECK_FAILS(log->read({0}), Corrupt, "is damaged");
}

TEST_CASE_METHOD(LogOnDisk, "a log of a later format is refused by its version") {
  append(0, {"a"});
  auto bytes = bytesOf(lastFile());
  bytes[3] = 2;
  ByteWriter ownChecksum;
  ownChecksum.fixed(checksum(bytes.substr(0, 12)));
  rewrite(lastFile(), bytes.replace(12, 4, ownChecksum.bytes()));
  CHECK_FAILS(reopen(), Corrupt, "00.log] has format version 2, and this release reads version 1");
  CHECK(bytesOf(lastFile()) == bytes);
}

TEST_CASE_METHOD(LogOnDisk, "a frame takes the place of all from its first offset on") {
  append(0, {"a", "b", "c"});
  if (GENERATE(false, true)) {
    reopen();
  }
  append(1, {"d"});
  CHECK(afterPowerLoss() == Texts{"0:a", "1:d"});
}

TEST_CASE_METHOD(LogOnDisk, "a copy of a log's file that is left beside it changes nothing") {
  append(0, {"a"});
  const auto file = lastFile();
  files.append(file.string() + ".bak", bytesOf(file));
  append(1, {"b"});
  CHECK(reopen() == Texts{"0:a", "1:b"});
}

TEST_CASE_METHOD(LogOnDisk, "trimming frees the files that are published whole, wherever the power fails") {
  const auto changes = GENERATE(range<std::size_t>(0, 5));
  for (const auto from : {0, 2, 4}) {
    append(from, {"a", "b"});
    reopen();
  }
  files.failAfter(changes);
  const bool isTrimmed = attempt([&] { log->trim({5}); }).ok();
  const auto left = afterPowerLoss();
  CHECK(isTrimmed == (changes == 4));
  CHECK(left.size() == 6 - (changes / 2 * 2));
  CHECK(left.back() == "5:b");
  log->trim({6});
  CHECK(files.list(folder()).empty());
}

TEST_CASE_METHOD(LogOnDisk, "a log stays cleared, also if an earlier try at that was cut short") {
  append(0, {"a"});
  files.failAfter(GENERATE(range<std::size_t>(0, 3)));
  CHECK_FAILS(log->clear(), Unavailable, "failed");
  files.failAfter(SIZE_MAX);
  log->clear();
  CHECK(afterPowerLoss().empty());
}

TEST_CASE_METHOD(LogOnDisk, "opening a log fences its earlier writer, and no other group's") {
  std::ignore = logs.open({"events", {"events"}, 1});
  append(0, {"a"});
  std::ignore = logs.open(stream);
  CHECK_FAILS(append(1, {"b"}), Conflict, "taken over");
  CHECK_FAILS(log->trim({1}), Conflict, "taken over");
  CHECK(reopen() == Texts{"0:a"});
}

}  // namespace
}  // namespace henge::test
