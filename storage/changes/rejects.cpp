#include "storage/changes/rejects.hpp"

#include "storage/changes/retention.hpp"

namespace henge {

void decideChange(Decision& decision, const BeginRewrite& /*change*/) {
  decideChange(decision, BeginUpload{folderOf(decision.issueVersion())});
}

void decideChange(Decision& decision, const RewriteRejects& change) {
  const auto& catalog = decision.catalog;
  const auto folder = catalog.garbage.find(folderOf(change.version));
  const auto supervisor = catalog.supervisors.find(change.supervisor);
  const bool hasSameSpec = !change.revision || (supervisor != catalog.supervisors.end() &&
                                                supervisor->second.revision == *change.revision);
  const auto isThere = [&](const auto& file) { return catalog.attachments.contains(file.first); };
  if (folder == catalog.garbage.end() || folder->second.since <= decision.now || !hasSameSpec ||
      !std::ranges::all_of(change.files, isThere)) {
    fail(ErrorKind::Conflict, "Supervisor [{}] or its kept events have changed meanwhile; try again",
         change.supervisor.value);
  }
  decision.record.droppedGarbage.push_back(folder->first);
  decision.publish(change.segments, std::nullopt);
  for (const auto& [key, rest] : change.files) {
    decision.record.droppedAttachments.push_back(key);
    if (rest) {
      decision.record.attachments.push_back(*rest);
    }
  }
}

std::vector<Attachment> rejectFilesAmong(std::vector<Attachment> attachments) {
  std::erase_if(attachments, [](const Attachment& file) { return file.kind != Attachment::Kind::Rejects; });
  std::ranges::sort(attachments, {},
                    [](const Attachment& file) { return std::pair(file.published, file.part); });
  return attachments;
}

std::vector<Attachment> takeSurplus(std::vector<Attachment>& files, std::uint64_t maxBytes) {
  auto firstKept = files.end();
  for (std::size_t count = 0;
       count < std::min(files.size(), kMaxRejectFiles) && std::prev(firstKept)->bytes <= maxBytes; ++count) {
    maxBytes -= (--firstKept)->bytes;
  }
  std::vector<Attachment> surplus(files.begin(), firstKept);
  files.erase(files.begin(), firstKept);
  return surplus;
}

void limitRejects(Decision& decision, StreamEntry& stream, std::uint64_t maxBytes) {
  auto all = decision.catalog.stateOf(stream.key.supervisor).attachments;
  std::ranges::copy(decision.record.attachments, std::back_inserter(all));
  auto files = rejectFilesAmong(std::move(all));
  for (const auto& file : takeSurplus(files, maxBytes)) {
    decision.record.droppedAttachments.push_back(file.key);
    stream.rejectsLetGo += file.items;
  }
}

void dropRejectsOfEmptied(Decision& decision, const std::string& datasource) {
  const auto& catalog = decision.catalog;
  const auto isOwn = [&](const auto& entry) { return entry.second.datasource == datasource; };
  const auto retired = std::ranges::count_if(
      decision.record.segments, [](const SegmentEntry& segment) { return segment.visible().empty(); });
  if (std::ranges::any_of(catalog.segments, isOwn) ||
      std::ranges::count_if(catalog.unused, isOwn) > retired) {
    return;
  }
  for (const auto& [key, file] : catalog.attachments) {
    const auto supervisor = catalog.supervisors.find(file.stream.supervisor);
    if (file.kind == Attachment::Kind::Rejects && file.stream.datasource == datasource &&
        (supervisor == catalog.supervisors.end() || supervisor->second.stream.datasource != datasource)) {
      decision.record.droppedAttachments.push_back(key);
    }
  }
}

}  // namespace henge
