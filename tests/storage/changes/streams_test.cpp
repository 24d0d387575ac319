#include "tests/storage/changes/supervised.hpp"

namespace henge::test {
namespace {

struct Pushed : Supervised {
  Pushed() {
    post(StreamKind::Push);
    lead(0);
    listLogOn({{"a"}, {"b"}});
  }

  /// Of one more push.
  Record publish(std::vector<Attachment> attachments, std::vector<LostRange> lost = {}) {
    const auto before = stream(0);
    auto to = before.offsets;
    ++to.at(logPartitionOf(before.key)).value;
    return commit(AppendGeneration{before.key,
                                   before.epoch,
                                   before.generation,
                                   before.offsets,
                                   to,
                                   {},
                                   std::move(attachments),
                                   std::move(lost)});
  }
};

TEST_CASE_METHOD(Pushed, "while pushes await publishing, only a disk that has them can lead") {
  CHECK_FAILS(lead(0, "c"), Conflict, "Disk [c] lacks pushes");
  const auto epoch = lead(0, "b");
  commit(ListLogCopies{keyOf(0), epoch, std::nullopt});
  CHECK(lead(0, "c") > epoch);
}

TEST_CASE_METHOD(Pushed, "a leader that was replaced cannot take its successor's disk off the list") {
  const auto old = stream(0).epoch;
  lead(0, "b");
  CHECK_FAILS(commit(ListLogCopies{keyOf(0), old, LogCopies{{{"a"}}, supervisor()}}), Conflict, "taken over");
  CHECK(stream(0).log->disks == Disks{{"a"}, {"b"}});
}

TEST_CASE_METHOD(Pushed, "listing a log again leaves its published offset") {
  publish({});
  listLogOn({{"a"}});
  CHECK(stream(0).offsets.at(logPartitionOf(keyOf(0))) == Offset{1});
}

TEST_CASE_METHOD(Pushed, "receipts go once they have expired, or enough later ones are published") {
  using Keys = std::vector<std::string>;
  publish({{.key = "first", .items = 1}});
  ledger.now += kReceiptLifetime;
  CHECK(publish({{.key = "second", .items = 1}}).droppedAttachments.empty());
  ledger.now += 1ms;
  CHECK(publish({{.key = "many", .items = kMaxReceipts}}).droppedAttachments == Keys{"first"});
  CHECK(publish({}).droppedAttachments == Keys{"second"});
  CHECK(state().attachments.size() == 1);
  CHECK(ledger.catalog.garbage.contains("first"));
}

TEST_CASE_METHOD(Pushed, "only the latest lost ranges are kept") {
  for (std::int64_t from = 0; from <= std::int64_t{LostRange::kMaxKept}; ++from) {
    publish({}, {{{"topic", 0}, {from}, {from + 1}}});
  }
  CHECK(stream(0).lost.size() == LostRange::kMaxKept);
  CHECK(stream(0).lost.front().from == Offset{1});
}

}  // namespace
}  // namespace henge::test
