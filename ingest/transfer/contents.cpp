#include "ingest/transfer/contents.hpp"

#include "base/foreign_reader.hpp"
#include "ingest/compact/compaction_config.hpp"
#include "ingest/spec/specs.hpp"
#include "ingest/task/secrets.hpp"
#include "segment/format/verification.hpp"
#include "storage/retention/rules.hpp"

namespace henge {
namespace {

constexpr std::uint64_t kContentsFormat = 1;

void checkIsOf(const DatasourceContents& contents, const std::string& datasource, std::string_view kind,
               const std::string& id) {
  if (datasource != contents.name) {
    fail(ErrorKind::InvalidInput, "{} [{}] is of datasource [{}], not of [{}]", kind, excerpt(id),
         excerpt(datasource), contents.name);
  }
}

void checkSegments(DatasourceContents& contents) {
  for (auto& segment : contents.segments) {
    checkIsOf(contents, segment.datasource, "Segment", segment.file.id.value);
    segment.hidden = condense(std::move(segment.hidden));
    const auto& [start, end] = segment.interval;
    if (start < kEternity.start || end <= start || end > kEternity.end || segment.visible().empty() ||
        segment.unusedSince) {
      fail(ErrorKind::InvalidInput, "Segment [{}] has no time in which it is used",
           excerpt(segment.file.id.value));
    }
  }
}

SupervisorEntry rereadSupervisor(const SupervisorEntry& exported) {
  try {
    auto supervisor = readStreamSpec(withStoredSecrets(exported.spec, "")).supervisor;
    supervisor.suspended = exported.suspended;
    supervisor.reset = supervisor.kind == StreamKind::Kafka ? exported.reset : std::nullopt;
    return supervisor;
  } catch (const Error& error) {
    fail(ErrorKind::InvalidInput, "Supervisor [{}]: {}", excerpt(exported.stream.supervisor.value),
         error.what());
  }
}

void checkSupervisors(DatasourceContents& contents) {
  for (auto& supervisor : contents.supervisors) {
    supervisor = rereadSupervisor(supervisor);
    checkIsOf(contents, supervisor.stream.datasource, "Supervisor", supervisor.stream.supervisor.value);
  }
  if (beginningOf(contents).supervisors.size() < contents.supervisors.size() ||
      std::ranges::count(contents.supervisors, StreamKind::Push, &SupervisorEntry::kind) > 1) {
    fail(ErrorKind::InvalidInput, "Two of the supervisors have the same id, or both take pushes");
  }
  for (const auto& stream : contents.streams) {
    checkIsOf(contents, stream.key.datasource, "Stream", stream.key.supervisor.value);
  }
}

}  // namespace

std::string writeContents(const DatasourceContents& contents) {
  return codec::encode(kContentsFormat) + codec::encode(contents);
}

DatasourceContents readContents(std::string_view bytes) {
  try {
    if (codec::ForeignReader in(bytes); in.varint() == kContentsFormat) {
      return codec::read<DatasourceContents>(in);
    }
  } catch (const Error& error) {
    fail(ErrorKind::InvalidInput, "The datasource's description cannot be read: {}", error.what());
  }
  fail(ErrorKind::InvalidInput,
       "The datasource's description is in another format; use the henge command of the server's release");
}

void checkImportedSegment(const Blob& bytes, std::string_view origin) {
  try {
    const auto footer = format::verifySegment(bytes, origin);
    codec::ForeignReader in(footer.description);
    codec::read<SegmentDescription>(in);
  } catch (const Error& error) {
    fail(ErrorKind::InvalidInput, "The file is not a segment that Henge wrote. {}", error.what());
  }
}

DatasourceContents withoutSecrets(DatasourceContents contents) {
  for (auto& supervisor : contents.supervisors) {
    supervisor.spec = specWithoutSecrets(supervisor.spec);
  }
  return contents;
}

DatasourceContents checkedForImport(DatasourceContents contents) {
  contents.name = checkedDatasourceName(contents.name);
  checkSegments(contents);
  checkSupervisors(contents);
  if (contents.rules) {
    contents.rules = writeRules(readRules(*contents.rules));
  }
  if (contents.compaction) {
    const auto datasource = readCompactionConfig(*contents.compaction).datasource;
    checkIsOf(contents, datasource, "Compaction config", datasource);
  }
  return contents;
}

}  // namespace henge
