#include "storage/deep_storage.hpp"

#include "base/error.hpp"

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
    const auto path = folder_ / key;
    return unlessMissing(path, [&] { return files_.map(path); });
  }

  std::vector<std::string> list(const std::string& folder) override {
    auto keys = listAll(folder);
    std::erase_if(keys, [](const std::string& key) { return key.ends_with(kTemporarySuffix); });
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
    for (const auto& key : listAll(folder)) {
      if (!kept.contains(key)) {
        files_.isFolder(folder_ / key) ? clear(key, kept) : remove(key);
      }
    }
    if (!folder.empty()) {
      remove(folder);
    }
  }

  [[nodiscard]] std::string location() const override { return folder_.string(); }

 private:
  /// Another node may delete the path at any moment.
  template <class Read>
  std::optional<ValueOf<Read>> unlessMissing(const Path& path, Read reader) {
    if (!files_.exists(path)) {
      return std::nullopt;
    }
    auto result = attempt(reader);
    return result.ok() || files_.exists(path) ? std::optional(std::move(result.value())) : std::nullopt;
  }

  /// With files that are being written, or that a crash left half written.
  std::vector<std::string> listAll(const std::string& folder) {
    const auto path = folder_ / folder;
    auto keys = unlessMissing(path, [&] { return files_.list(path); }).value_or(std::vector<std::string>());
    for (auto& key : keys) {
      key.insert(0, folder.empty() ? "" : folder + "/");
    }
    return keys;
  }

  FileSystem& files_;
  Path folder_;
};

}  // namespace

std::unique_ptr<DeepStorage> openFolderStorage(FileSystem& files, const Path& folder) {
  return std::make_unique<FolderStorage>(files, folder);
}

}  // namespace henge
