#include "ingest/stream/receipts.hpp"

#include <charconv>

#include "base/digest.hpp"
#include "storage/stored_file.hpp"

namespace henge {
namespace {

constexpr std::uint32_t kReceiptsFormat = 1;

}  // namespace

PushKey pushKeyOf(std::string_view header) {
  const auto digest = digestOf(header).value;
  PushKey key;
  std::from_chars(digest.data(), digest.data() + (2 * sizeof key), key.value, 16);
  return key;
}

void Receipts::add(const Receipt& receipt) {
  byKey_[receipt.key.value] = receipt;
  order_.emplace_back(receipt.key, receipt.time);
  while (order_.size() > kMaxReceipts || order_.front().second + kReceiptLifetime < receipt.time) {
    const auto oldest = byKey_.find(order_.front().first.value);
    if (oldest != byKey_.end() && oldest->second.time == order_.front().second) {
      byKey_.erase(oldest);
    }
    order_.pop_front();
  }
}

const Receipt* Receipts::find(PushKey key, Timestamp now) const {
  const auto found = byKey_.find(key.value);
  return found != byKey_.end() && now <= found->second.time + kReceiptLifetime ? &found->second : nullptr;
}

Attachment storeReceipts(const std::vector<Receipt>& receipts, Version epoch, std::uint64_t generation,
                         DeepStorage& storage) {
  const auto key = fmt::format("{}/{}.receipts", folderOf(epoch), generation);
  const auto body = codec::encode(receipts);
  // If it exists, an earlier try at this generation wrote the same.
  createStoredFile(storage, key, kReceiptsFormat, body);
  return {.key = key, .kind = Attachment::Kind::Receipts, .items = receipts.size(), .bytes = body.size()};
}

Receipts loadReceipts(const std::vector<Attachment>& attachments, const StreamKey& stream,
                      std::uint32_t groups, DeepStorage& storage) {
  Receipts receipts;
  for (const auto& attachment : attachments) {
    if (attachment.kind != Attachment::Kind::Receipts || attachment.stream.datasource != stream.datasource) {
      continue;
    }
    const auto body = readStoredFile(storage, attachment.key, kReceiptsFormat);
    if (!body) {
      fail(ErrorKind::Corrupt, "[{}] is missing from deep storage [{}]", attachment.key, storage.location());
    }
    for (const auto& receipt : codec::decode<std::vector<Receipt>>(body->bytes())) {
      if (groupOf(receipt.key, groups) == stream.group) {
        receipts.add(receipt);
      }
    }
  }
  return receipts;
}

}  // namespace henge
