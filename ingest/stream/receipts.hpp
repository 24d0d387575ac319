// What is remembered of pushes with an idempotency key, so that a retry gets the first answer again.
#pragma once

#include <deque>

#include <boost/unordered/unordered_flat_map.hpp>

#include "ingest/stream/message_batch.hpp"
#include "storage/deep_storage.hpp"

namespace henge {

/// Stored (see fields.hpp).
struct Receipt {
  PushKey key;
  /// Of the events, to notice a key that is used again for others.
  std::uint32_t checksum = 0;
  std::uint32_t received = 0;
  std::uint32_t sent = 0;
  Timestamp time{};
};
HENGE_FIELDS(Receipt, key, checksum, received, sent, time)

/// The latest kMaxReceipts, for kReceiptLifetime. Not thread-safe.
class Receipts {
 public:
  /// In the order of their times.
  void add(const Receipt& receipt);
  [[nodiscard]] const Receipt* find(PushKey key, Timestamp now) const;

 private:
  boost::unordered_flat_map<std::uint64_t, Receipt> byKey_;
  /// Oldest first. A key that expired and was used again is here twice.
  std::deque<std::pair<PushKey, Timestamp>> order_;
};

/// Uploads a generation's.
Attachment storeReceipts(const std::vector<Receipt>& receipts, Version epoch, std::uint64_t generation,
                         DeepStorage& storage);

/// Those of the stream's keys that were published, also by groups that had them before taskCount changed.
Receipts loadReceipts(const std::vector<Attachment>& attachments, const StreamKey& stream,
                      std::uint32_t groups, DeepStorage& storage);

}  // namespace henge
