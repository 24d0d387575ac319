// The files in which a supervisor keeps the events that it dropped or could not parse.
#pragma once

#include <variant>

#include "storage/changes/decision.hpp"

namespace henge {

/// Bounds the catalog where many generations each reject a little.
inline constexpr std::size_t kMaxRejectFiles = 1000;

/// Issues a version, whose folder is garbage unless RewriteRejects follows within kUploadPatience.
struct BeginRewrite {};
HENGE_FIELDS(BeginRewrite)

/// Ends a replay or a discard: adds the rows, and takes their events out of the files. Refused if one of
/// those files has gone meanwhile, so no event is added twice.
struct RewriteRejects {
  SupervisorId supervisor;
  Version version;
  /// Of the spec that parsed the events, which must still be the current one. Null for a discard.
  std::optional<Position> revision{};
  std::vector<SegmentEntry> segments{};
  /// By key, what is left of each file that has changed.
  std::map<std::string, std::optional<Attachment>> files{};
};
HENGE_FIELDS(RewriteRejects, supervisor, version, revision, segments, files)

using RejectsChange = std::variant<BeginRewrite, RewriteRejects>;

void decideChange(Decision& decision, const BeginRewrite& change);
void decideChange(Decision& decision, const RewriteRejects& change);

/// Oldest first.
std::vector<Attachment> rejectFilesAmong(std::vector<Attachment> attachments);

/// Takes out the oldest files until the rest fit, and returns them.
std::vector<Attachment> takeSurplus(std::vector<Attachment>& files, std::uint64_t maxBytes);

/// Makes room for the files that the record adds, and counts the events that go in `stream`.
void limitRejects(Decision& decision, StreamEntry& stream, std::uint64_t maxBytes);

/// If the record leaves the datasource without a segment, drops what its former supervisors kept.
void dropRejectsOfEmptied(Decision& decision, const std::string& datasource);

}  // namespace henge
