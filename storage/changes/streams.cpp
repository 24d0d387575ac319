#include "storage/changes/streams.hpp"

#include <ranges>

#include "storage/changes/rejects.hpp"

namespace henge {
namespace {

StreamEntry& editStream(Decision& decision, const StreamKey& key, Version epoch) {
  const auto stream = decision.catalog.streams.find(key);
  if (stream == decision.catalog.streams.end() || stream->second.epoch != epoch) {
    fail(ErrorKind::Conflict, "Another peon has taken over from this one for supervisor [{}]",
         key.supervisor.value);
  }
  return decision.record.streams.emplace_back(stream->second);
}

/// Drops the receipts that no peon would remember any more.
void dropExpiredReceipts(Decision& decision, const StreamKey& key) {
  const auto attachments = decision.catalog.stateOf(key.supervisor).attachments;
  std::uint64_t laterReceipts = 0;
  for (const auto& attachment : attachments | std::views::reverse) {
    if (attachment.kind != Attachment::Kind::Receipts) {
      continue;
    }
    const bool isOwn = attachment.stream == key;
    if (attachment.created + kReceiptLifetime < decision.now || (isOwn && laterReceipts >= kMaxReceipts)) {
      decision.record.droppedAttachments.push_back(attachment.key);
    }
    laterReceipts += isOwn ? attachment.items : 0;
  }
}

}  // namespace

void decideChange(Decision& decision, const BeginEpoch& change) {
  const auto known = decision.catalog.streams.find(change.stream);
  auto& stream = decision.record.streams.emplace_back(
      known == decision.catalog.streams.end() ? StreamEntry{.key = change.stream, .unreadSince = decision.now}
                                              : known->second);
  if (stream.log && !stream.log->disks.contains(change.disk)) {
    fail(ErrorKind::Conflict, "Disk [{}] lacks pushes of supervisor [{}]", change.disk.value,
         change.stream.supervisor.value);
  }
  stream.epoch = decision.issueVersion();
}

void decideChange(Decision& decision, const AddPartitions& change) {
  auto& stream = editStream(decision, change.stream, change.epoch);
  stream.offsets.insert(change.starts.begin(), change.starts.end());
  stream.clusters.insert(change.clusters.begin(), change.clusters.end());
  stream.subscriptions.insert(change.subscription);
}

void decideChange(Decision& decision, const ListLogCopies& change) {
  auto& stream = editStream(decision, change.stream, change.epoch);
  stream.offsets.try_emplace(logPartitionOf(change.stream));
  stream.log = change.log;
}

void decideChange(Decision& decision, const AppendGeneration& change) {
  auto& stream = editStream(decision, change.stream, change.epoch);
  const bool beganHere = std::ranges::all_of(change.to, [&](const auto& end) {
    return stream.offsets.contains(end.first) && change.from.contains(end.first) &&
           stream.offsets.at(end.first) == change.from.at(end.first);
  });
  if (!beganHere || stream.generation != change.generation) {
    fail(ErrorKind::Conflict, "The offsets of supervisor [{}] have moved", change.stream.supervisor.value);
  }
  for (const auto& [partition, offset] : change.to) {
    stream.offsets[partition] = offset;
  }
  stream.unreadSince = change.sealed;
  stream.lost.insert(stream.lost.end(), change.lost.begin(), change.lost.end());
  stream.lost.erase(stream.lost.begin(), stream.lost.end() - static_cast<std::ptrdiff_t>(std::min(
                                                                 stream.lost.size(), LostRange::kMaxKept)));
  decision.publish(change.segments,
                   StreamOrigin{change.stream.supervisor, stream.generation++, change.stream.group});
  for (auto attachment : change.attachments) {
    attachment.stream = change.stream;
    attachment.published = decision.record.position;
    attachment.created = decision.now;
    decision.record.attachments.push_back(std::move(attachment));
  }
  dropExpiredReceipts(decision, change.stream);
  stream.rejectsLetGo += change.rejectsLetGo;
  limitRejects(decision, stream, change.maxRejectedBytes);
}

}  // namespace henge
