// What every deep storage promises. HENGE_TEST_DEEP_STORAGE names the one to try; by default it is a folder.
#include <latch>
#include <thread>

#include "base/entropy.hpp"
#include "storage/remote/transfer.hpp"
#include "storage/stores/remote_storage.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {
namespace {

using Keys = std::vector<std::string>;

constexpr std::size_t kLeastPartBytes = 5 * kMiB;

/// No stretch of it is like another, so that parts out of order would show.
std::string noise(std::size_t size, std::uint64_t seed) {
  Random random(seed);
  ByteWriter bytes;
  for (auto block = std::string(1021, static_cast<char>(seed)); bytes.size() < size;) {
    bytes.fixed(random.next());
    bytes.raw(block);
  }
  return std::string(bytes.bytes().substr(0, size));
}

struct AnyStorage {
  std::unique_ptr<DeepStorage> open(const std::string& name, DeepStorageUse use = DeepStorageUse::Write) {
    return openDeepStorage(
        {.location = root + "/" + name, .s3PartBytes = kLeastPartBytes, .s3KeysPerPage = 2},
        localFileSystem(), folder.path() / "spill", use);
  }

  void createAll(const Keys& keys) const {
    for (const auto& key : keys) {
      REQUIRE(storage->create(key, key));
    }
  }

  /// Keeps megabytes out of the message of a failure.
  [[nodiscard]] bool holds(const std::string& key, std::string_view bytes) const {
    const auto stored = storage->read(key);
    return stored && stored->bytes() == bytes;
  }

  /// Gives the writers that were told they had won.
  [[nodiscard]] std::vector<std::size_t> race(const std::string& key,
                                              const std::vector<std::string>& contents) const {
    std::vector<Result<bool>> outcomes(contents.size(), false);
    std::latch start(std::ssize(contents));
    {
      std::vector<std::jthread> writers;
      writers.reserve(contents.size());
      for (std::size_t writer = 0; writer < contents.size(); ++writer) {
        writers.emplace_back([&, writer] {
          start.arrive_and_wait();
          outcomes[writer] = attempt([&] { return storage->create(key, contents[writer]); });
        });
      }
    }
    std::vector<std::size_t> winners;
    for (std::size_t writer = 0; writer < contents.size(); ++writer) {
      if (outcomes[writer].value()) {
        winners.push_back(writer);
      }
    }
    return winners;
  }

  TemporaryFolder folder;
  std::string root =
      environmentValue("HENGE_TEST_DEEP_STORAGE").value_or(folder.path().string()) + "/" + randomName();
  std::unique_ptr<DeepStorage> storage = open("deep");
};

TEST_CASE_METHOD(AnyStorage, "a new store is empty", "[contract]") {
  CHECK(storage->list("").empty());
  CHECK(storage->list("no/such").empty());
  CHECK_FALSE(storage->read("none"));
  CHECK_FALSE(storage->read("no/such/file"));
  CHECK(storage->location() == root + "/deep");
}

TEST_CASE_METHOD(AnyStorage, "a file of any size is created once, and read back", "[contract][create]") {
  for (const auto size : {std::size_t{0}, std::size_t{1}, 16 * kKiB, kMiB - 1, kMiB, kLeastPartBytes,
                          (2 * kLeastPartBytes) + 1}) {
    CAPTURE(size);
    const auto key = fmt::format("sizes/of/{}", size);
    const auto bytes = noise(size, 1);
    CHECK(storage->create(key, bytes));
    CHECK_FALSE(storage->create(key, "other"));
    if (size <= kLeastPartBytes) {
      CHECK_FALSE(storage->create(key, bytes));
    }
    CHECK(holds(key, bytes));
  }
}

TEST_CASE_METHOD(AnyStorage, "of writers that race, one wins", "[contract][create]") {
  const auto checkOneWins = [&](const std::string& key, const std::vector<std::string>& contents) {
    const auto winners = race(key, contents);
    REQUIRE(winners.size() == 1);
    CHECK(holds(key, contents[winners[0]]));
  };
  for (int round = 0; round < 5; ++round) {
    checkOneWins(fmt::format("{}/different", round), {"a", "b", "c", "d", "e", "f"});
    checkOneWins(fmt::format("{}/same", round), {"a", "a", "a"});
  }
  checkOneWins("large/file", {noise(kLeastPartBytes + 1, 1), noise(kLeastPartBytes + 1, 2)});
  CHECK(storage->list("large") == Keys{"large/file"});
}

TEST_CASE_METHOD(AnyStorage, "a listing is whole, sorted, and one level deep", "[contract]") {
  createAll({"f/b", "f/a/1", "f/a/2/3", "f/a.x", "f/a-x", "f/B", "f/10", "f/9", "ff/1", "f.x"});
  CHECK(storage->list("f") == Keys{"f/10", "f/9", "f/B", "f/a", "f/a-x", "f/a.x", "f/b"});
  CHECK(storage->list("f/a") == Keys{"f/a/1", "f/a/2"});
  CHECK(storage->list("") == Keys{"f", "f.x", "ff"});
  CHECK(open("dee")->list("").empty());
}

TEST_CASE_METHOD(AnyStorage, "a key may hold any printable character", "[contract]") {
  const Keys keys{
      "a:b/.snapshot", "a:b/00:00:00.000Z", "a:b/a b+c&d=e?f#g;<h>", "a:b/x%3A", "a:b/x:", "a:b/x~3A",
      "a:b/é"};
  createAll(keys);
  CHECK(storage->list("a:b") == keys);
  for (const auto& key : keys) {
    CHECK(holds(key, key));
  }
  storage->clear("a:b", {keys[1]});
  CHECK(storage->list("a:b") == Keys{keys[1]});
}

TEST_CASE_METHOD(AnyStorage, "removing frees a key, and spares a folder with files", "[contract]") {
  createAll({"f/a", "f/b"});
  storage->remove("f");
  storage->remove("f/none");
  storage->remove("no/such");
  storage->remove("f/a");
  CHECK(storage->list("f") == Keys{"f/b"});
  CHECK_FALSE(storage->read("f/a"));
  CHECK(storage->create("f/a", "again"));
  CHECK(holds("f/a", "again"));
  for (const auto* key : {"f/a", "f/b", "f"}) {
    storage->remove(key);
  }
  CHECK(storage->list("").empty());
}

TEST_CASE_METHOD(AnyStorage, "clearing a folder leaves only what is kept", "[contract]") {
  createAll({"f/1", "f/2", "f/3", "f/4", "f/in/1", "f/in/2", "f/out/1", "ff/1"});
  storage->clear("f", {"f/2", "f/in/1"});
  CHECK(storage->list("f") == Keys{"f/2", "f/in"});
  CHECK(storage->list("f/in") == Keys{"f/in/1"});
  storage->clear("f", {});
  storage->clear("none", {});
  CHECK(storage->list("") == Keys{"ff"});
}

TEST_CASE_METHOD(AnyStorage, "what was read outlives its file, and leaves nothing on disk", "[contract]") {
  const auto bytes = noise(2 * kMiB, 3);
  REQUIRE(storage->create("file", bytes));
  const auto blob = open("deep", DeepStorageUse::Read)->read("file").value();
  storage->remove("file");
  CHECK(checksum(blob.bytes()) == checksum(bytes));
  const auto spill = folder.path() / "spill";
  CHECK((!std::filesystem::exists(spill) || std::filesystem::is_empty(spill)));
}

}  // namespace
}  // namespace henge::test
