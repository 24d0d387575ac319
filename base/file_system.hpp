// The seam for the files that Henge owns, so that a test can throw away what was never synced.
// Implementations are thread-safe, and throw Unavailable naming the path.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"

namespace henge {

using Path = std::filesystem::path;

class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// Writes a file under a new name that ends in kTemporarySuffix, and returns its path.
  virtual Path writeTemporary(const Path& folder, std::string_view bytes) = 0;
  /// Creates the file if there is none. After a failure, any part of the bytes may be in it.
  virtual void append(const Path& path, std::string_view bytes) = 0;
  /// Makes a file's bytes, or a folder's names, survive a power loss.
  virtual void sync(const Path& path) = 0;
  /// Gives a file a second name, atomically. False if that name is taken.
  virtual bool link(const Path& existing, const Path& name) = 0;
  /// Takes a file or an empty folder. Does nothing if there is neither.
  virtual void remove(const Path& path) = 0;
  virtual void createFolder(const Path& path) = 0;

  virtual bool exists(const Path& path) = 0;
  /// False for a link to a folder.
  virtual bool isFolder(const Path& path) = 0;
  /// The names in a folder, sorted.
  virtual std::vector<std::string> list(const Path& folder) = 0;
  /// The bytes stay readable after the file is removed.
  virtual Blob map(const Path& path) = 0;
};

inline constexpr std::string_view kTemporarySuffix = ".partial";

FileSystem& localFileSystem();

/// Creates a folder and its missing parents, durably.
void createFolders(FileSystem& files, const Path& folder);

/// Afterwards the file exists whole, also after a power loss. False, with nothing changed, if it existed.
bool createDurably(FileSystem& files, const Path& path, std::string_view bytes);

/// Moves bytes from the heap to a file without a name, whose space is freed with the blob, or by a crash.
Blob spillToDisk(FileSystem& files, const Path& folder, std::string_view bytes);

/// Removes what a crash left half written. Only for a folder that no other process writes to.
void removeTemporaries(FileSystem& files, const Path& folder);

}  // namespace henge
