#include "ingest/stream/receipts.hpp"

#include <charconv>

#include "base/digest.hpp"
#include "base/log.hpp"
#include "storage/stored_file.hpp"

namespace henge {
namespace {

constexpr std::uint32_t kReceiptsFormat = 1;

/// An empty file is how an operator gives up the keys of a damaged one, without which no push could be taken.
std::vector<Receipt> readReceipts(DeepStorage& storage, const std::string& key) {
  std::string problem = fmt::format("[{}] is missing from deep storage [{}]", key, storage.location());
  try {
    if (auto receipts = readStoredValue<std::vector<Receipt>>(storage, key, kReceiptsFormat)) {
      return std::move(*receipts);
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Corrupt) {
      throw;
    }
    problem = error.what();
  }
  if (const auto file = storage.read(key); !file || file->size() > 0) {
    fail(ErrorKind::Corrupt, "{}. Put back a copy of it, or an empty file to give up its idempotency keys",
         problem);
  }
  log::warning("[{}] is empty, so a push that is sent again with one of its keys counts twice", key);
  return {};
}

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
    for (const auto& receipt : readReceipts(storage, attachment.key)) {
      if (groupOf(receipt.key, groups) == stream.group) {
        receipts.add(receipt);
      }
    }
  }
  return receipts;
}

}  // namespace henge
