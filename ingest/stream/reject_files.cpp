#include "ingest/stream/reject_files.hpp"

#include "storage/stored_file.hpp"

namespace henge {
namespace {

constexpr std::uint32_t kRejectsFormat = 1;
constexpr std::uint64_t kFilesPerLimit = 16;

}  // namespace

Attachment storeRejectFile(const RejectedMessages& messages, SegmentNumbering& numbering,
                           DeepStorage& storage) {
  Attachment file{.key = fmt::format("{}/{}.rejects", folderOf(numbering.version), numbering.files++),
                  .kind = Attachment::Kind::Rejects,
                  .reasons = countRejects(messages)};
  for (const auto& message : messages) {
    file.items += message.events.size();
    file.bytes += message.bytes();
  }
  createStoredFile(storage, file.key, kRejectsFormat, codec::encode(messages));
  return file;
}

std::vector<Attachment> storeRejects(const Rejects& rejects, SegmentNumbering& numbering,
                                     DeepStorage& storage) {
  std::vector<Attachment> files;
  for (auto next = rejects.messages.begin(); next != rejects.messages.end();) {
    RejectedMessages some;
    for (std::uint64_t bytes = 0;
         next != rejects.messages.end() && bytes <= rejects.maxBytes / kFilesPerLimit; ++next) {
      bytes += some.emplace_back(*next).bytes();
    }
    auto file = storeRejectFile(some, numbering, storage);
    file.part = static_cast<std::uint32_t>(files.size());
    files.push_back(std::move(file));
  }
  return files;
}

RejectedMessages loadRejects(const Attachment& file, DeepStorage& storage) {
  auto messages = readStoredValue<RejectedMessages>(storage, file.key, kRejectsFormat);
  if (!messages) {
    fail(ErrorKind::Conflict,
         "[{}] has gone from deep storage [{}], perhaps by another request for these events; try again",
         file.key, storage.location());
  }
  return std::move(*messages);
}

}  // namespace henge
