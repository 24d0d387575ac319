// The changes that take a datasource out of one cluster and into another.
#pragma once

#include <variant>

#include "storage/changes/decision.hpp"

namespace henge {

/// What makes up a datasource at one position. Stored (see fields.hpp).
struct DatasourceContents {
  std::string name;
  Position position{};
  /// The used ones, in the order in which queries read them.
  std::vector<SegmentEntry> segments{};
  /// These two are JSON, and null if it has none of its own.
  std::optional<std::string> rules{};
  std::optional<std::string> compaction{};
  std::vector<SupervisorEntry> supervisors{};
  /// Also those of terminated supervisors.
  std::vector<StreamEntry> streams{};
};
HENGE_FIELDS(DatasourceContents, name, position, segments, rules, compaction, supervisors, streams)

/// Throws NotFound if it has neither a used segment nor a supervisor.
DatasourceContents contentsOf(const Catalog& catalog, const std::string& datasource);

inline constexpr Millis kHoldLifetime = 1h;

/// Keeps the datasource's files in deep storage for kHoldLifetime from now, also those that are retired.
struct HoldFiles {
  std::string holder;
  std::string datasource;
};
HENGE_FIELDS(HoldFiles, holder, datasource)

struct ReleaseFiles {
  std::string holder;
};
HENGE_FIELDS(ReleaseFiles, holder)

/// Issues a version, whose folder is garbage unless FinishImport follows within kUploadPatience. Refused if
/// the datasource or one of the supervisors exists.
struct BeginImport {
  std::string datasource;
  std::set<SupervisorId> supervisors{};
};
HENGE_FIELDS(BeginImport, datasource, supervisors)

/// Adds all of the contents, whose segments have been through nameForImport(). Refused like BeginImport.
struct FinishImport {
  Version version;
  DatasourceContents contents;
};
HENGE_FIELDS(FinishImport, version, contents)

/// Has its files collected, unless it has finished.
struct AbandonImport {
  Version version;
};
HENGE_FIELDS(AbandonImport, version)

/// Gives the segments ids and keys of that version, since the ones they had may have been used here.
void nameForImport(DatasourceContents& contents, Version version);
std::string importedKeyOf(Version version, std::size_t number);

/// Throws Conflict unless files may still be added to it.
void checkImportIsOpen(const Catalog& catalog, Version version, Timestamp now);

BeginImport beginningOf(const DatasourceContents& contents);

using TransferChange = std::variant<HoldFiles, ReleaseFiles, BeginImport, FinishImport, AbandonImport>;

void decideChange(Decision& decision, const HoldFiles& change);
void decideChange(Decision& decision, const ReleaseFiles& change);
void decideChange(Decision& decision, const BeginImport& change);
void decideChange(Decision& decision, const FinishImport& change);
void decideChange(Decision& decision, const AbandonImport& change);

}  // namespace henge
