// Preloaded into a process, this takes the place of its syncs, and records what each makes durable in the
// folder that SYNC_RECORDS names. power.py then throws away the rest. Files must only grow.
#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace {

namespace fs = std::filesystem;

const fs::path& recordsFolder() {
  static const fs::path kFolder = std::getenv("SYNC_RECORDS");  // NOLINT(concurrency-mt-unsafe)
  return kFolder;
}

/// Gives the file a name that outlasts its own. Returns that, or nothing if the file has just been removed.
std::string keepFile(const fs::path& path, const struct stat& status) {
  const auto name = std::to_string(status.st_ino);
  const auto kept = recordsFolder() / name;
  return linkat(AT_FDCWD, path.c_str(), AT_FDCWD, kept.c_str(), AT_SYMLINK_FOLLOW) == 0 || errno == EEXIST
             ? name
             : "";
}

std::string describeFolder(const fs::path& folder) {
  auto line = "folder\t" + fs::read_symlink(folder).string();
  for (const auto& entry : fs::directory_iterator(folder)) {
    struct stat status{};
    if (stat(entry.path().c_str(), &status) == 0) {
      const auto kept = S_ISDIR(status.st_mode) ? "folder" : keepFile(entry.path(), status);
      line += kept.empty() ? "" : '\t' + entry.path().filename().string() + '/' + kept;
    }
  }
  return line;
}

int recordSync(int descriptor) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const fs::path path = "/proc/self/fd/" + std::to_string(descriptor);
  struct stat status{};
  if (fstat(descriptor, &status) != 0) {
    return -1;
  }
  const auto line = S_ISDIR(status.st_mode)
                        ? describeFolder(path)
                        : "file\t" + keepFile(path, status) + '\t' + std::to_string(status.st_size);
  std::ofstream(recordsFolder() / "syncs", std::ios::app) << line + '\n';
  return 0;
}

}  // namespace

extern "C" int fsync(int descriptor) {
  return recordSync(descriptor);
}

extern "C" int fdatasync(int descriptor) {
  return recordSync(descriptor);
}
