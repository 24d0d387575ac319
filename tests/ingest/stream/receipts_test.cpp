#include "ingest/stream/receipts.hpp"

#include "tests/support/assertions.hpp"
#include "tests/support/memory_file_system.hpp"

namespace henge::test {
namespace {

constexpr Timestamp kPushed = fromMillis(1'700'000'000'000);

TEST_CASE("a key holds for its lifetime, and can then be used anew") {
  Receipts receipts;
  receipts.add({.key = {1}, .sent = 5, .time = kPushed});
  const auto expired = kPushed + kReceiptLifetime + 1ms;
  CHECK(receipts.find({2}, kPushed) == nullptr);
  CHECK(receipts.find({1}, expired - 1ms) != nullptr);
  CHECK(receipts.find({1}, expired) == nullptr);

  receipts.add({.key = {1}, .sent = 7, .time = expired});
  const auto* again = receipts.find({1}, expired);
  REQUIRE(again != nullptr);
  CHECK(again->sent == 7);
}

TEST_CASE("only the latest receipts are remembered") {
  Receipts receipts;
  for (std::uint64_t key = 0; key <= kMaxReceipts; ++key) {
    receipts.add({.key = {key}, .time = kPushed});
  }
  CHECK(receipts.find({0}, kPushed) == nullptr);
  CHECK(receipts.find({1}, kPushed) != nullptr);
}

TEST_CASE("published receipts go to the group that has their keys now") {
  MemoryFileSystem files;
  const auto storage = openFolderStorage(files, "/deep");
  const StreamKey second{"events", {"events"}, 1};
  auto attachment =
      storeReceipts({{.key = {2}, .time = kPushed}, {.key = {3}, .time = kPushed}}, {kPushed}, 0, *storage);
  attachment.stream = {"events", {"events"}, 0};
  files.losePower();

  const auto receipts = loadReceipts({attachment}, second, 2, *storage);
  CHECK(receipts.find({2}, kPushed) == nullptr);
  CHECK(receipts.find({3}, kPushed) != nullptr);
  CHECK(loadReceipts({attachment}, {"other", {"events"}}, 1, *storage).find({3}, kPushed) == nullptr);

  storage->remove(attachment.key);
  CHECK_FAILS(loadReceipts({attachment}, second, 2, *storage), Corrupt, "is missing");
}

TEST_CASE("a file of receipts with any byte changed is refused by name, and an empty one has no keys") {
  MemoryFileSystem files;
  const auto storage = openFolderStorage(files, "/deep");
  auto attachment = storeReceipts({{.key = {2}, .time = kPushed}}, {kPushed}, 0, *storage);
  attachment.stream = {"events", {"events"}};
  const auto loadFrom = [&](std::string_view bytes) {
    storage->remove(attachment.key);
    storage->create(attachment.key, bytes);
    return loadReceipts({attachment}, attachment.stream, 1, *storage);
  };
  const std::string sound(storage->read(attachment.key).value_or(Blob()).bytes());
  REQUIRE(loadFrom(sound).find({2}, kPushed) != nullptr);
  for (std::size_t at = 0; at < sound.size(); ++at) {
    auto damaged = sound;
    damaged[at] ^= 0x10;
    CHECK_THROWS_WITH(loadFrom(damaged), Catch::Contains(attachment.key));
  }
  CHECK(loadFrom("").find({2}, kPushed) == nullptr);
}

TEST_CASE("keys that differ in one letter stand for different pushes") {
  CHECK(pushKeyOf("order-1") == pushKeyOf("order-1"));
  CHECK(pushKeyOf("order-1") != pushKeyOf("order-2"));
  CHECK(pushKeyOf("order-1") != pushKeyOf("Order-1"));
}

}  // namespace
}  // namespace henge::test
