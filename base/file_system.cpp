#include "base/file_system.hpp"

#include "base/crash_point.hpp"
#include "base/error.hpp"

namespace henge {
namespace {

Path folderOf(const Path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

}  // namespace

void createFolders(FileSystem& files, const Path& folder) {
  const auto parent = folderOf(folder);
  if (folder.empty() || folder == parent) {
    return;
  }
  if (!folder.has_filename()) {  // it ends in a slash
    createFolders(files, parent);
    return;
  }
  if (!files.exists(folder)) {
    createFolders(files, parent);
    files.createFolder(folder);
  }
  // Whoever made the folder may have been stopped before syncing its name, so that is done every time.
  try {
    files.sync(parent);
  } catch (const Error&) {
    // A folder gets entries only once its name is durable, and its parent may be closed to this user.
    if (files.list(folder).empty()) {
      throw;
    }
  }
}

bool createDurably(FileSystem& files, const Path& path, std::string_view bytes) {
  const auto folder = folderOf(path);
  createFolders(files, folder);
  // This needs no room on the disk. Whoever made the file had synced its bytes, but perhaps not its name.
  if (files.exists(path)) {
    files.sync(folder);
    return false;
  }
  const auto temporary = files.writeTemporary(folder, bytes);
  bool created = false;
  try {
    files.sync(temporary);
    created = files.link(temporary, path);
  } catch (...) {
    files.remove(temporary);
    throw;
  }
  files.remove(temporary);
  files.sync(folder);
  return created;
}

Blob spillToDisk(FileSystem& files, const Path& folder, std::string_view bytes) {
  const auto temporary = files.writeTemporary(folder, bytes);
  crashPoint("during-persist");
  auto mapped = attempt([&] { return files.map(temporary); });
  files.remove(temporary);
  return mapped.value();
}

void removeTemporaries(FileSystem& files, const Path& folder) {
  for (const auto& name : files.list(folder)) {
    if (name.ends_with(kTemporarySuffix)) {
      files.remove(folder / name);
    }
  }
}

}  // namespace henge
