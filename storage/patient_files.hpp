// A node's files as a task sees them: spilling to a full disk waits for room.
#pragma once

#include "base/file_system.hpp"
#include "base/full_disk.hpp"
#include "storage/outage.hpp"

namespace henge {

class PatientFiles final : public FileSystem {
 public:
  PatientFiles(FileSystem& files, OutageWait wait) : files_(files), wait_(std::move(wait)) {}

  Path writeTemporary(const Path& folder, std::string_view bytes) override {
    return wait_.keepTrying("room on a disk", isDiskFull,
                            [&] { return files_.writeTemporary(folder, bytes); });
  }

  void append(const Path& path, std::string_view bytes) override { files_.append(path, bytes); }
  void sync(const Path& path) override { files_.sync(path); }
  bool link(const Path& existing, const Path& name) override { return files_.link(existing, name); }
  void remove(const Path& path) override { files_.remove(path); }
  void createFolder(const Path& path) override { files_.createFolder(path); }
  bool exists(const Path& path) override { return files_.exists(path); }
  bool isFolder(const Path& path) override { return files_.isFolder(path); }
  std::vector<std::string> list(const Path& folder) override { return files_.list(folder); }
  Blob map(const Path& path) override { return files_.map(path); }

 private:
  FileSystem& files_;
  OutageWait wait_;
};

}  // namespace henge
