#include "storage/deep_storage.hpp"

namespace henge {
namespace {

class FolderStorage final : public DeepStorage {
 public:
  FolderStorage(FileSystem& files, Path folder) : files_(files), folder_(std::move(folder)) {
    createFolders(files_, folder_);
  }

  bool create(const std::string& key, std::string_view bytes) override {
    const auto path = folder_ / key;
    createFolders(files_, path.parent_path());
    return createDurably(files_, path, bytes);
  }

  std::optional<Blob> read(const std::string& key) override {
    return files_.exists(folder_ / key) ? std::optional(files_.map(folder_ / key)) : std::nullopt;
  }

  std::vector<std::string> list(const std::string& folder) override {
    auto keys = files_.exists(folder_ / folder) ? files_.list(folder_ / folder) : std::vector<std::string>();
    for (auto& key : keys) {
      key.insert(0, folder + "/");
    }
    return keys;
  }

  void remove(const std::string& key) override {
    const auto path = folder_ / key;
    if (files_.exists(path) && (!files_.isFolder(path) || files_.list(path).empty())) {
      files_.remove(path);
      files_.sync(path.parent_path());
    }
  }

  void clear(const std::string& folder, const std::set<std::string>& kept) override {
    for (const auto& key : list(folder)) {
      if (!kept.contains(key)) {
        files_.isFolder(folder_ / key) ? clear(key, kept) : remove(key);
      }
    }
    remove(folder);
  }

  [[nodiscard]] std::string location() const override { return folder_.string(); }

 private:
  FileSystem& files_;
  Path folder_;
};

}  // namespace

std::unique_ptr<DeepStorage> openFolderStorage(FileSystem& files, const Path& folder) {
  return std::make_unique<FolderStorage>(files, folder);
}

}  // namespace henge
