#include "storage/stores/hdfs_storage.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "base/entropy.hpp"
#include "base/log.hpp"
#include "storage/remote/url.hpp"

namespace henge {
namespace {

/// A writer that is slower than this loses its file, and fails.
constexpr Millis kTemporaryLifetime = std::chrono::hours(1);

/// Percent-encoding with a tilde, which no server decodes. HDFS forbids colons, and reserves some names that
/// begin with a dot.
std::string toHdfsNames(const std::string& key) {
  auto path = boost::replace_all_copy("/" + encodeUrlPath(key), "~", "%7E");
  boost::replace_all(path, "/.", "/%2E");
  std::ranges::replace(path, '%', '~');
  return path.substr(1);
}

std::string fromHdfsName(std::string name) {
  std::ranges::replace(name, '~', '%');
  return decodeUrlPart(name);
}

}  // namespace

bool HdfsStorage::createFile(const std::string& key, std::string_view bytes) {
  const auto path = pathOf(key);
  const auto retries = client_.retriesFor(path, "write");
  const auto temporary = retries.run([&] { return writeTemporary(bytes); });
  const bool created = retries.run([&] { return moveIntoPlace(temporary, path); });
  const auto tidied = attempt([&] {
    if (!created) {
      client_.remove(temporary.name, false);
    }
    sweepTemporaries(temporary.modified);
  });
  if (!tidied.ok()) {
    log::warning("Temporary files stay in [{}] for now: {}", location(), tidied.error().what());
  }
  return created;
}

/// Each try has a name of its own, since an earlier one may still hold the lease on its file.
HdfsStatus HdfsStorage::writeTemporary(std::string_view bytes) const {
  const auto path = temporaryFolder() + "/" + randomName();
  client_.write(path, bytes);
  auto status = client_.describe(path);
  if (!status || status->bytes != bytes.size()) {
    fail(ErrorKind::Unavailable, "HDFS kept {} of {} bytes", status ? status->bytes : 0, bytes.size());
  }
  status->name = path;
  return std::move(*status);
}

bool HdfsStorage::moveIntoPlace(const HdfsStatus& temporary, const std::string& path) const {
  if (client_.rename(temporary.name, path)) {
    return true;
  }
  if (!client_.describe(path)) {
    client_.createFolders(Path(path).parent_path());
    if (client_.rename(temporary.name, path)) {
      return true;
    }
  }
  const auto present = client_.describe(path);
  if (!present) {
    fail(ErrorKind::Unavailable, "HDFS refuses to rename a file to it, yet has no such file");
  }
  // It is this very file if the answer to an earlier rename was lost.
  return present->version == temporary.version;
}

void HdfsStorage::sweepTemporaries(Timestamp now) {
  auto due = nextSweep_.load();
  if (now < due || !nextSweep_.compare_exchange_strong(due, now + kTemporaryLifetime)) {
    return;
  }
  client_.list(temporaryFolder(), [&](const HdfsStatus& file) {
    if (file.modified + kTemporaryLifetime < now) {
      client_.remove(temporaryFolder() + "/" + file.name, false);
    }
  });
}

std::unique_ptr<ByteStream> HdfsStorage::openFile(const std::string& key) {
  return client_.read(pathOf(key), "");
}

std::vector<HdfsStatus> HdfsStorage::entriesIn(const std::string& folder) const {
  std::vector<HdfsStatus> entries;
  try {
    client_.list(pathOf(folder), [&](HdfsStatus entry) {
      if (!entry.name.empty() && !entry.name.starts_with('.')) {
        entry.name = fromHdfsName(entry.name);
        entries.push_back(std::move(entry));
      }
    });
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotFound) {
      throw;
    }
  }
  return entries;
}

std::vector<std::string> HdfsStorage::namesIn(const std::string& folder) {
  std::vector<std::string> names;
  std::ranges::transform(entriesIn(folder), std::back_inserter(names), &HdfsStatus::name);
  return names;
}

void HdfsStorage::removeFile(const std::string& key) {
  const auto path = pathOf(key);
  client_.retriesFor(path, "delete").run([&] { client_.remove(path, false); });
}

void HdfsStorage::clearFolder(const std::string& folder, const std::set<std::string>& kept) {
  if (kept.empty() && !folder.empty()) {
    const auto path = pathOf(folder);
    client_.retriesFor(path, "delete").run([&] { client_.remove(path, true); });
    return;
  }
  const auto prefix = folder.empty() ? "" : folder + "/";
  for (const auto& entry : entriesIn(folder)) {
    if (const auto key = prefix + entry.name; !kept.contains(key)) {
      entry.isFolder ? clearFolder(key, kept) : removeFile(key);
    }
  }
  if (!folder.empty()) {
    removeFile(folder);
  }
}

std::string HdfsStorage::pathOf(const std::string& key) const {
  return "/" + place().pathOf(toHdfsNames(key));
}

std::string HdfsStorage::temporaryFolder() const {
  return "/" + place().pathOf(".temporary");
}

}  // namespace henge
