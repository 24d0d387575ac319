#include "base/file_system.hpp"

namespace henge {

void createFolders(FileSystem& files, const Path& folder) {
  if (folder.empty() || files.exists(folder)) {
    return;
  }
  const auto parent = folder.parent_path();
  createFolders(files, parent);
  files.createFolder(folder);
  files.sync(parent.empty() ? "." : parent);
}

bool createDurably(FileSystem& files, const Path& path, std::string_view bytes) {
  const auto folder = path.parent_path();
  createFolders(files, folder);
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
  auto mapped = files.map(temporary);
  files.remove(temporary);
  return mapped;
}

void removeTemporaries(FileSystem& files, const Path& folder) {
  for (const auto& name : files.list(folder)) {
    if (name.ends_with(kTemporarySuffix)) {
      files.remove(folder / name);
    }
  }
}

}  // namespace henge
