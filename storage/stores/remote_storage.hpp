// What the deep storages on other machines have in common.
#pragma once

#include "base/byte_stream.hpp"
#include "base/work_context.hpp"
#include "storage/deep_storage_options.hpp"

namespace henge {

/// Turns every failure into Unavailable, since a revoked key or a missing bucket can be put right too, and
/// keeps a stalled server from using up a pool's threads.
class RemoteStorage : public DeepStorage {
 public:
  struct Setting {
    StorageLocation location;
    FileSystem& files;
    Path spillFolder;
  };

  explicit RemoteStorage(Setting setting) : setting_(std::move(setting)) {}

  bool create(const std::string& key, std::string_view bytes) final;
  std::optional<Blob> read(const std::string& key) final;
  std::vector<std::string> list(const std::string& folder) final;
  void remove(const std::string& key) final;
  void clear(const std::string& folder, const std::set<std::string>& kept) final;
  [[nodiscard]] std::string location() const final { return setting_.location.shown(); }

 protected:
  [[nodiscard]] const StorageLocation& place() const { return setting_.location; }
  /// Has no deadline, and is never cancelled.
  static const WorkContext& work();

  virtual bool createFile(const std::string& key, std::string_view bytes) = 0;
  /// The stream throws NotFound.
  virtual std::unique_ptr<ByteStream> openFile(const std::string& key) = 0;
  /// Of files and folders, in any order.
  virtual std::vector<std::string> namesIn(const std::string& folder) = 0;
  virtual void removeFile(const std::string& key) = 0;
  virtual void clearFolder(const std::string& folder, const std::set<std::string>& kept) = 0;

 private:
  [[nodiscard]] Blob download(ByteStream& stream) const;

  Setting setting_;
};

}  // namespace henge
