#include "apps/http/monitoring/audit/audit_log.hpp"

#include "apps/http/monitoring/audit/records.hpp"
#include "base/json_writer.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace henge::http {
namespace {

constexpr Millis kBatchPause = 200ms;
/// For each shelf.
constexpr std::size_t kMaxPendingBytes = 32 * kMiB;
/// Beside its texts.
constexpr std::size_t kEntryBytes = 512;

log::RecordFiles filesOf(const AuditOptions& options, std::string_view name, std::size_t eighths) {
  const auto bytes = options.bytes > 0 ? options.bytes : AuditOptions::kDefaultBytes;
  return {Path(options.folder) / fmt::format("{}.jsonl", name), bytes / 8 * eighths};
}

bool holdsChanges(Shelf shelf) {
  return shelf == Shelf::Administration || shelf == Shelf::Changes;
}

class RecordSearch {
 public:
  explicit RecordSearch(const ListAudit& filter) : filter_(filter) {
    for (const auto& [name, value] : filter.fields) {
      needles_.push_back(JsonWriter().text(value).take());
    }
  }

  /// The files are those of one shelf, latest first.
  void search(const std::vector<Blob>& files, std::vector<AuditLine>& found) const {
    const auto enough = found.size() + filter_.limit;
    for (const auto& file : files) {
      for (auto rest = file.bytes(); !rest.empty() && found.size() < enough;) {
        const auto start = rest.rfind('\n') + 1;
        const auto line = rest.substr(start);
        rest = rest.substr(0, std::max<std::size_t>(start, 1) - 1);
        if (const auto time = timeIfWanted(line)) {
          found.push_back({*time, std::string(line)});
        }
      }
    }
  }

 private:
  [[nodiscard]] std::optional<Timestamp> timeIfWanted(std::string_view line) const {
    const auto isIn = [&](const std::string& needle) {
      return memmem(line.data(), line.size(), needle.data(), needle.size()) != nullptr;
    };
    const auto time = std::ranges::all_of(needles_, isIn) ? timeOfRecord(line) : std::nullopt;
    if (!time || !filter_.interval.contains(*time)) {
      return std::nullopt;
    }
    // A line that was cut short is no JSON.
    auto matches = attempt([&] { return hasFields(JsonDocument(line).root()); });
    return matches.ok() && matches.value() ? time : std::nullopt;
  }

  [[nodiscard]] bool hasFields(const JsonField& record) const {
    return std::ranges::all_of(filter_.fields, [&](const auto& wanted) {
      const auto field = record[wanted.first];
      return field.isArray() ? std::ranges::count(field.texts(), wanted.second) > 0
                             : field.present() && field.text() == wanted.second;
    });
  }

  const ListAudit& filter_;
  /// The values as JSON, to pass over most lines without parsing them.
  std::vector<std::string> needles_;
};

}  // namespace

AuditLog::AuditLog(const AuditOptions& options)
    : keepsQueries_(options.bytes > 0),
      files_{filesOf(options, "queries", 5), filesOf(options, "administration", 1),
             filesOf(options, "changes", 1), filesOf(options, "refusals", 1)},
      writer_([this](const std::stop_token& stop) { run(stop); }) {}

AuditLog::~AuditLog() {
  writer_ = {};
  writePending();
}

void AuditLog::add(Entry entry) {
  const std::scoped_lock lock(pendingMutex_);
  auto& bytes = pendingBytes_.at(static_cast<std::size_t>(entry.shelf));
  if (bytes > kMaxPendingBytes) {
    ++overflowed_;
    ++lost_;
    return;
  }
  bytes += entry.bytes + kEntryBytes;
  isUrgent_ = isUrgent_ || holdsChanges(entry.shelf) || bytes > kMaxPendingBytes / 8;
  // Waking the writer for each query would cost more than all the rest.
  if (isUrgent_ || pending_.empty()) {
    arrived_.notify_one();
  }
  pending_.push_back(std::move(entry));
}

void AuditLog::setTap(Tap tap) {
  const std::scoped_lock lock(pendingMutex_);
  tap_ = std::move(tap);
}

void AuditLog::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    {
      std::unique_lock lock(pendingMutex_);
      arrived_.wait(lock, stop, [&] { return !pending_.empty(); });
      arrived_.wait_for(lock, stop, kBatchPause, [&] { return isUrgent_; });
    }
    const std::scoped_lock lock(filesMutex_);
    writePending();
  }
}

void AuditLog::writePending() {
  std::unique_lock lock(pendingMutex_);
  const auto entries = std::exchange(pending_, {});
  const auto overflowed = std::exchange(overflowed_, 0);
  const auto tap = tap_;
  pendingBytes_ = {};
  isUrgent_ = false;
  lock.unlock();

  if (overflowed > 0) {
    log::warning("The audit log fell behind, and lost {}", counted(overflowed, "record"));
  }
  for (const auto shelf : {Shelf::Administration, Shelf::Changes, Shelf::Refusals, Shelf::Queries}) {
    std::vector<std::string> records;
    for (const auto& entry : entries) {
      if (entry.shelf == shelf) {
        auto json = attempt(std::cref(entry.json));
        json.ok() ? records.push_back(std::move(json.value())) : void(++lost_);
      }
    }
    if (!records.empty()) {
      write(shelf, records);
      if (tap) {
        tap(std::move(records));
      }
    }
  }
}

void AuditLog::write(Shelf shelf, const std::vector<std::string>& records) {
  auto& files = files_.at(static_cast<std::size_t>(shelf));
  const auto done = attempt([&] {
    for (const auto& record : records) {
      files.write(record);
    }
    files.flush();
    if (holdsChanges(shelf)) {
      const auto latest = files.paths().front();
      localFileSystem().sync(latest);
      localFileSystem().sync(latest.parent_path());
    }
  });
  (done.ok() ? written_ : lost_) += records.size();
  if (std::exchange(isFailing_.at(static_cast<std::size_t>(shelf)), !done.ok()) == done.ok()) {
    done.ok() ? log::info("The audit log can write to [{}] again", files.paths().front().string())
              : log::error("Audit records are lost until their file can be written: {}", done.error().what());
  }
}

std::vector<AuditLine> AuditLog::list(const ListAudit& filter) {
  std::array<std::vector<Blob>, kShelves> mapped;
  {
    const std::scoped_lock lock(filesMutex_);
    writePending();
    for (std::size_t shelf = 0; shelf < kShelves; ++shelf) {
      for (const auto& path : files_.at(shelf).paths()) {
        if (std::filesystem::is_regular_file(path)) {
          mapped.at(shelf).push_back(localFileSystem().map(path));
        }
      }
    }
  }
  const RecordSearch search(filter);
  std::vector<AuditLine> found;
  for (const auto& files : mapped) {
    search.search(files, found);
  }
  keepLatest(found, filter.limit);
  return found;
}

void keepLatest(std::vector<AuditLine>& lines, std::size_t limit) {
  std::ranges::stable_sort(lines, std::greater(), &AuditLine::time);
  lines.resize(std::min(lines.size(), limit));
}

}  // namespace henge::http
