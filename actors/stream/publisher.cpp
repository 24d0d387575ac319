#include "actors/stream/publisher.hpp"

#include "actors/full_catalog.hpp"
#include "base/crash_point.hpp"
#include "ingest/build/segment_builder.hpp"
#include "ingest/stream/reject_files.hpp"

namespace henge {
namespace {

constexpr Millis kPublishRetryPause = 5s;

std::uint64_t rowsIn(const std::vector<SegmentEntry>& segments) {
  std::uint64_t rows = 0;
  for (const auto& segment : segments) {
    rows += segment.rows;
  }
  return rows;
}

/// No record has been offered these, and each try would else add more of them to a disk that is nearly full.
void removeFilesOfFailedTries(DeepStorage& storage, const SegmentNumbering& numbering, std::uint32_t first) {
  if (numbering.files == first) {
    return;
  }
  storage.removeLeftovers(folderOf(numbering.version));
  for (const auto& key : storage.list(folderOf(numbering.version))) {
    const Path path(key);
    // Receipts go by the generation's number, and the next try finds its own.
    if (path.extension() != ".receipts" && parseLong(path.stem().string()).value_or(-1) >= first) {
      storage.remove(key);
    }
  }
}

AppendGeneration upload(const Generation& generation, const StreamKey& stream, const StreamSpec& spec,
                        SegmentNumbering& numbering, const IngestContext& context) {
  AppendGeneration change{
      .stream = stream,
      .epoch = numbering.version,
      .generation = generation.number,
      .from = generation.from,
      .to = generation.to,
      .segments = buildSegments(generation.frozen, spec.schema, spec.tuning, numbering, context),
      .attachments = storeRejects(generation.rejects, numbering, context.deepStorage),
      .lost = generation.lost,
      .sealed = generation.sealed,
      .rejectsLetGo = generation.rejects.letGo,
      .maxRejectedBytes = spec.tuning.maxRejectedBytes};
  if (!generation.receipts.empty()) {
    change.attachments.push_back(
        storeReceipts(generation.receipts, change.epoch, generation.number, context.deepStorage));
  }
  return change;
}

}  // namespace

Publisher::Publisher(const PeonSetting& setting, const Replica& replica, const StreamEntry& stream,
                     std::function<void()> published)
    : setting_(setting),
      replica_(replica),
      next_(stream.generation),
      lost_(stream.lost),
      published_(std::move(published)),
      numbering_(std::make_shared<SegmentNumbering>(SegmentNumbering{stream.epoch})) {}

void Publisher::publish() {
  if (next_ == replica_.open().number || std::exchange(isAtWork_, true)) {
    return;
  }
  setting_.peon.offload(
      setting_.services.runtime.drivers(),
      [generation = firstUnpublished(), stream = setting_.order.stream, spec = setting_.spec,
       numbering = numbering_, first = filesOffered_, context = setting_.ingestion()] {
        removeFilesOfFailedTries(context.deepStorage, *numbering, first);
        return upload(generation, stream, *spec, *numbering, context);
      },
      [this](Result<AppendGeneration> change) {
        if (change.ok()) {
          crashPoint("after-upload");
          filesOffered_ = numbering_->files;
          setting_.noteEvent("merged", next_, rowsIn(change.value().segments));
          commit(std::move(change.value()));
          return;
        }
        setting_.noteProblem(problem_, change.error());
        setting_.peon.after(kPublishRetryPause, [this] {
          isAtWork_ = false;
          publish();
        });
      });
}

void Publisher::commit(AppendGeneration change) {
  const auto whenFull = [this](const Error& full) { setting_.noteProblem(problem_, full); };
  insistOnCommit(setting_.peon, setting_.colleagues.metadata, setting_.services.commitOf(std::move(change)),
                 whenFull, [this](Result<Record> record) {
                   if (!record.ok()) {
                     setting_.end(record.error().what());
                     return;
                   }
                   crashPoint("after-publish");
                   next_ = record.value().streams.at(0).generation;
                   lost_ = record.value().streams.at(0).lost;
                   problem_.reset();
                   isAtWork_ = false;
                   publish();
                   published_();
                 });
}

void Publisher::describe(StreamProgress& progress) const {
  progress.published = firstUnpublished().from;
  progress.lost = lost_;
  for (const auto& generation : replica_.generations().held()) {
    if (generation.number >= next_) {
      progress.published.insert(generation.from.begin(), generation.from.end());
      progress.lost.insert(progress.lost.end(), generation.lost.begin(), generation.lost.end());
    }
  }
  if (problem_) {
    progress.problems.push_back(*problem_);
  }
}

}  // namespace henge
