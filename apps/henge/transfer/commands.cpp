#include "apps/henge/transfer/commands.hpp"

#include <iostream>

#include "apps/client/server_client.hpp"
#include "apps/client/terminal.hpp"
#include "base/entropy.hpp"
#include "base/json_reader.hpp"
#include "ingest/supervisor/stored_spec.hpp"
#include "ingest/task/secrets.hpp"
#include "ingest/transfer/contents.hpp"
#include "ingest/transfer/export_folder.hpp"
#include "segment/format/footer.hpp"
#include "storage/changes/retention.hpp"
#include "storage/remote/url.hpp"

namespace henge {
namespace {

/// The server is silent while historicals load the segments.
constexpr Millis kLoadTimeout = kUploadPatience;

std::unique_ptr<DeepStorage> openPlace(const TransferOptions& options, DeepStorageUse use) {
  if (options.place.location.empty()) {
    fail(ErrorKind::InvalidInput, "The location cannot be empty");
  }
  return openDeepStorage(options.place, localFileSystem(), std::filesystem::temp_directory_path(), use);
}

std::string describe(const DatasourceContents& contents) {
  std::uint64_t bytes = 0;
  for (const auto& segment : contents.segments) {
    bytes += segment.file.bytes;
  }
  return fmt::format("[{}] ({}, {}, {})", client::printable(contents.name),
                     counted(contents.segments.size(), "segment"), counted(bytes, "byte"),
                     counted(contents.supervisors.size(), "supervisor"));
}

void copyOut(client::ServerClient& server, const std::string& exportPath, const ExportManifest& manifest,
             DeepStorage& place) {
  const SystemClock clock;
  auto held = clock.steady();
  writeExport(place, manifest, [&](const SegmentFile& file) {
    if (clock.steady() > held + kHoldLifetime / 6) {
      held = clock.steady();
      server.send("PUT", exportPath);
    }
    return server.send("GET", "/henge/v1/files/" + encodeUrlPath(file.key));
  });
}

void replaceSpec(std::vector<SupervisorEntry>& supervisors, const std::string& file) {
  const std::string spec(localFileSystem().map(file).bytes());
  auto id = attempt([&] { return streamNamedIn(spec).supervisor; });
  if (!id.ok()) {
    fail(ErrorKind::InvalidInput, "[{}] is not a supervisor's spec: {}", file, id.error().what());
  }
  const auto exported = std::ranges::find(supervisors, id.value(), [](const SupervisorEntry& supervisor) {
    return supervisor.stream.supervisor;
  });
  if (exported == supervisors.end()) {
    fail(ErrorKind::InvalidInput, "[{}] is a spec of supervisor [{}], which the export does not have", file,
         excerpt(id.value().value));
  }
  exported->spec = spec;
}

std::vector<SupervisorEntry> supervisorsToImport(const ExportManifest& manifest,
                                                 const TransferOptions& options) {
  if (options.leavesOutSupervisors) {
    return {};
  }
  auto supervisors = manifest.contents.supervisors;
  for (const auto& file : options.supervisorFiles) {
    replaceSpec(supervisors, file);
  }
  for (std::size_t number = 0; number < supervisors.size(); ++number) {
    auto& supervisor = supervisors[number];
    supervisor.suspended = supervisor.suspended || options.suspendsSupervisors;
    if (hasMaskedSecrets(supervisor.spec)) {
      fail(ErrorKind::InvalidInput,
           "The secrets of supervisor [{}] are masked. Put them into a copy of the export's [{}] and give "
           "that with --supervisor, or use --no-supervisors",
           supervisor.stream.supervisor.value, manifest.supervisorKey(number));
    }
  }
  return supervisors;
}

/// Each file holds its segment's id, so it changes, and so does its entry among the contents.
void copyIn(DeepStorage& place, const ExportManifest& manifest, client::ServerClient& server,
            std::int64_t importId, DatasourceContents& contents) {
  nameForImport(contents, {fromMillis(importId)});
  for (std::size_t number = 0; number < contents.segments.size(); ++number) {
    auto& file = contents.segments[number].file;
    const auto bytes = format::withSegmentId(readExportedSegment(place, manifest, number),
                                             manifest.segmentKey(number), file.id.value);
    file.bytes = bytes.size();
    file.checksum = checksum(bytes);
    server.send("POST",
                fmt::format("/henge/v1/files/imports/{}/{}?checksum={}", importId, number, file.checksum),
                bytes);
  }
}

void finishImport(client::ServerClient& server, const std::string& importPath,
                  const DatasourceContents& contents) {
  try {
    server.send("POST", importPath, writeContents(contents), kLoadTimeout);
  } catch (const Error& error) {
    if (!client::mayPass(error)) {
      throw;
    }
    fail(error.kind(), "{}. Either all of [{}] was imported or none of it; running this again tells which",
         error.what(), contents.name);
  }
}

}  // namespace

void exportDatasource(const TransferOptions& options) {
  if (options.datasource.empty()) {
    fail(ErrorKind::InvalidInput, "The datasource's name cannot be empty");
  }
  client::ServerClient server(client::httpTransport(options.server));
  const auto place = openPlace(options, DeepStorageUse::Write);
  checkHoldsNoExport(*place);
  ExportManifest manifest{drawEntropy()};
  const auto path = fmt::format("/henge/v1/datasources/{}/exports/{:016x}", encodeUrlPart(options.datasource),
                                manifest.attempt);
  auto copied = attempt([&] {
    manifest.contents = readContents(server.send("POST", path));
    copyOut(server, path, manifest, *place);
  });
  server.tryToUndo("DELETE", path);
  copied.value();
  std::cout << fmt::format("Exported {} to [{}]\n", describe(manifest.contents), place->location());
  for (const auto& supervisor : manifest.contents.supervisors) {
    if (hasMaskedSecrets(supervisor.spec)) {
      std::cout << fmt::format("The secrets of supervisor [{}] are masked; an import must give them again\n",
                               client::printable(supervisor.stream.supervisor.value));
    }
  }
}

void importDatasource(const TransferOptions& options) {
  client::ServerClient server(client::httpTransport(options.server));
  const auto place = openPlace(options, DeepStorageUse::Read);
  const auto manifest = readExportManifest(*place);
  auto contents = manifest.contents;
  contents.supervisors = supervisorsToImport(manifest, options);
  const JsonDocument begun(server.send("POST", "/henge/v1/imports", writeContents(contents)));
  const auto importId = begun.root()["import"].integer(0);
  const auto path = fmt::format("/henge/v1/imports/{}", importId);
  try {
    copyIn(*place, manifest, server, importId, contents);
    finishImport(server, path, contents);
  } catch (const Error&) {
    server.tryToUndo("DELETE", path);
    throw;
  }
  std::cout << fmt::format("Imported {} from [{}]\n", describe(contents), place->location());
}

}  // namespace henge
