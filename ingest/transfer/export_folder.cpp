#include "ingest/transfer/export_folder.hpp"

#include "base/foreign_reader.hpp"
#include "base/log.hpp"
#include "segment/format/footer.hpp"
#include "segment/table.hpp"
#include "storage/stored_file.hpp"

namespace henge {
namespace {

constexpr std::uint32_t kExportFormat = 1;
const std::string kExportManifestKey = "henge-export.manifest";
const std::string kExportFilesFolder = "henge-export-files";

std::string folderOfAttempt(std::uint64_t attempt) {
  return fmt::format("{}/{:016x}", kExportFilesFolder, attempt);
}

bool isFileOf(const SegmentFile& file, std::string_view bytes) {
  return bytes.size() == file.bytes && checksum(bytes) == file.checksum;
}

template <class T>
T decodeForeign(std::string_view bytes) {
  codec::ForeignReader in(bytes);
  return codec::read<T>(in);
}

/// An entry may allow for nulls and lists that the file does not have.
bool isColumnOf(const std::pair<std::string, ColumnShape>& stated, const format::ColumnLayout& column) {
  const auto& [name, shape] = stated;
  return name == column.name && shape.type == column.shape.type &&
         (shape.nullable || !column.shape.nullable) && (shape.multiValue || !column.shape.multiValue);
}

/// Brokers plan by the entry, and so would answer wrongly. That the footer is true, the server verifies.
std::optional<std::string_view> findMismatch(const SegmentEntry& entry, const format::Footer& footer) {
  const auto description = decodeForeign<SegmentDescription>(footer.description);
  const auto times = std::ranges::find(footer.columns, kTimeColumn, &format::ColumnLayout::name);
  const auto holdsRows = [&](const Interval& interval) {
    return interval.contains(fromMillis(times->least)) && interval.contains(fromMillis(times->most));
  };
  if (footer.rows != entry.rows) {
    return "number of rows";
  }
  if (times == footer.columns.end() || !std::ranges::equal(entry.columns, footer.columns, isColumnOf)) {
    return "columns";
  }
  if (description.interval != entry.interval || !holdsRows(entry.interval)) {
    return "interval";
  }
  if (entry.rowTimes && !holdsRows(*entry.rowTimes)) {
    return "rows' times";
  }
  if (codec::encode(description.rollup) != codec::encode(entry.rollup)) {
    return "rollup";
  }
  return std::nullopt;
}

[[noreturn]] void failAsOccupied(const DeepStorage& storage) {
  fail(ErrorKind::Conflict, "[{}] already holds an export; choose another place", storage.location());
}

void writeExportFiles(DeepStorage& storage, const ExportManifest& manifest,
                      const std::function<std::string(const SegmentFile&)>& fetch) {
  const auto create = [&](const std::string& key, std::string_view bytes) {
    if (!storage.create(key, bytes)) {
      fail(ErrorKind::Conflict, "[{}] already exists in [{}]", key, storage.location());
    }
  };
  const auto& contents = manifest.contents;
  for (std::size_t number = 0; number < contents.segments.size(); ++number) {
    const auto& file = contents.segments[number].file;
    const auto bytes = fetch(file);
    if (!isFileOf(file, bytes)) {
      fail(ErrorKind::Corrupt, "Segment [{}] does not match its checksum; [{}] in deep storage is damaged",
           file.id.value, file.key);
    }
    create(manifest.segmentKey(number), bytes);
  }
  for (std::size_t number = 0; number < contents.supervisors.size(); ++number) {
    create(manifest.supervisorKey(number), contents.supervisors[number].spec);
  }
}

}  // namespace

std::string ExportManifest::segmentKey(std::size_t number) const {
  return fmt::format("{}/{}.henge", folderOfAttempt(attempt), number);
}

std::string ExportManifest::supervisorKey(std::size_t number) const {
  return fmt::format("{}/supervisor-{}.json", folderOfAttempt(attempt), number);
}

void checkHoldsNoExport(DeepStorage& storage) {
  if (storage.read(kExportManifestKey)) {
    failAsOccupied(storage);
  }
}

void writeExport(DeepStorage& storage, const ExportManifest& manifest,
                 const std::function<std::string(const SegmentFile&)>& fetch) {
  const auto own = folderOfAttempt(manifest.attempt);
  const auto discardOwn = [&] { std::ignore = attempt([&] { storage.clear(own, {}); }); };
  if (const auto written = attempt([&] { writeExportFiles(storage, manifest, fetch); }); !written.ok()) {
    discardOwn();
    throw Error(written.error());
  }
  // If this throws, the manifest may yet appear, so the files stay.
  if (!createStoredFile(storage, kExportManifestKey, kExportFormat, codec::encode(manifest))) {
    discardOwn();
    failAsOccupied(storage);
  }
  const auto tidied = attempt([&] {
    for (const auto& folder : storage.list(kExportFilesFolder)) {
      if (folder != own) {
        storage.clear(folder, {});
      }
    }
  });
  if (!tidied.ok()) {
    log::warning("The export is whole, but files of earlier attempts remain: {}", tidied.error().what());
  }
}

ExportManifest readExportManifest(DeepStorage& storage) {
  if (const auto body = readStoredFile(storage, kExportManifestKey, kExportFormat)) {
    try {
      return decodeForeign<ExportManifest>(body->bytes());
    } catch (const Error& error) {
      fail(ErrorKind::Conflict, "[{}] in [{}] cannot be read: {}", kExportManifestKey, storage.location(),
           error.what());
    }
  }
  if (storage.list(kExportFilesFolder).empty()) {
    fail(ErrorKind::NotFound, "[{}] holds no export", storage.location());
  }
  fail(ErrorKind::NotFound, "The export in [{}] is not complete: it has no [{}]", storage.location(),
       kExportManifestKey);
}

Blob readExportedSegment(DeepStorage& storage, const ExportManifest& manifest, std::size_t number) {
  const auto key = manifest.segmentKey(number);
  auto bytes = storage.read(key);
  const auto& entry = manifest.contents.segments.at(number);
  if (!bytes || !isFileOf(entry.file, bytes->bytes())) {
    fail(ErrorKind::Corrupt, "[{}] in [{}] is {}", key, storage.location(), bytes ? "damaged" : "missing");
  }
  if (const auto mismatch = findMismatch(entry, format::readFooter(*bytes, key))) {
    fail(ErrorKind::Corrupt, "[{}] in [{}] differs from the manifest in its {}", key, storage.location(),
         *mismatch);
  }
  return std::move(*bytes);
}

}  // namespace henge
