#include "ingest/stream/reject_rewrite.hpp"

#include "base/codec.hpp"
#include "ingest/build/segment_builder.hpp"
#include "ingest/stream/reject_files.hpp"
#include "ingest/stream/reject_parser.hpp"

namespace henge {
namespace {

/// A file that stays the same is left out of the change, so that futile replays do not conflict.
void editRejectFile(const Attachment& file, const std::function<void(RejectedMessages&)>& edit,
                    RejectRewrite& rewrite, SegmentNumbering& numbering, DeepStorage& storage) {
  auto messages = loadRejects(file, storage);
  const auto before = codec::encode(messages);
  edit(messages);
  messages.remove_if([](const RejectedMessage& message) { return message.events.empty(); });
  rewrite.kept += countMatching(countRejects(messages), std::nullopt);
  if (messages.empty()) {
    rewrite.change.files[file.key] = std::nullopt;
  } else if (codec::encode(messages) != before) {
    auto rest = storeRejectFile(messages, numbering, storage);
    rest.stream = file.stream;
    rest.published = file.published;
    rest.created = file.created;
    rest.part = file.part;
    rewrite.change.files[file.key] = std::move(rest);
  }
}

}  // namespace

RejectRewrite replayRejects(const SupervisorState& state, ReasonFilter reason, Version version,
                            const IngestContext& context) {
  const auto& supervisor = state.supervisor.value();
  const auto spec = readStreamSpec(supervisor.spec);
  RejectRewrite rewrite{{supervisor.stream.supervisor, version, supervisor.revision}};
  SegmentNumbering numbering{version};
  std::vector<Part> parts;
  const auto reparse = [&](RejectedMessages& messages) {
    const auto rows = reparseRejects(messages, reason, spec, context.work, [&](Table table) {
      parts.push_back(makePart({std::move(table)}, spec.schema.rollup, context.work.memory));
      mergeSmallParts(parts, spec.schema.rollup, context.work.memory);
      if (totalsOf(parts).bytesInMemory > context.memoryShare()) {
        persistParts(parts, context);
      }
    });
    rewrite.stored += rows.stored;
    rewrite.filtered += rows.filtered;
  };
  for (const auto& file : rejectFilesAmong(state.attachments)) {
    if (countMatching(file.reasons, reason) == 0) {
      rewrite.kept += file.items;
    } else {
      editRejectFile(file, reparse, rewrite, numbering, context.deepStorage);
    }
  }
  rewrite.change.segments = buildSegments(parts, spec.schema, spec.tuning, numbering, context);
  return rewrite;
}

RejectRewrite discardRejects(const SupervisorId& id, const SupervisorState& state, ReasonFilter reason,
                             Version version, DeepStorage& storage) {
  RejectRewrite rewrite{{id, version}};
  SegmentNumbering numbering{version};
  const auto isDiscarded = [&](const RejectedEvent& event) { return matches(reason, event.reason); };
  const auto discard = [&](RejectedMessages& messages) {
    for (auto& message : messages) {
      for (const auto& event : message.events) {
        message.settledBytes += isDiscarded(event) ? event.text.size() : 0;
      }
      std::erase_if(message.events, isDiscarded);
    }
  };
  for (const auto& file : rejectFilesAmong(state.attachments)) {
    const auto count = countMatching(file.reasons, reason);
    rewrite.discarded += count;
    if (count == 0) {
      rewrite.kept += file.items;
    } else if (count == file.items) {
      rewrite.change.files[file.key] = std::nullopt;
    } else {
      editRejectFile(file, discard, rewrite, numbering, storage);
    }
  }
  return rewrite;
}

}  // namespace henge
