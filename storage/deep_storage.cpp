#include "storage/deep_storage.hpp"

#include <mutex>

#include "base/error.hpp"

namespace henge {
namespace {

/// Tells whether a path still leads to the folder that was opened. One that is unmounted or moved would
/// otherwise pass for an empty store, and be written to.
class FolderIdentity {
 public:
  FolderIdentity(FileSystem& files, Path folder) : files_(files), folder_(std::move(folder)) {}

  void check() {
    const auto [knownId, witness] = known();
    if (!files_.exists(folder_)) {
      failAsAway("the folder is gone");
    }
    const auto id = readId();
    if (knownId && id != knownId) {
      failAsAway(id ? "its storage-id has changed" : "its storage-id is gone");
    }
    if (!id && !witness.empty() && !files_.exists(folder_ / witness) && known().witness == witness) {
      failAsAway("what was written to it is gone");
    }
    if (id && !knownId) {
      const std::scoped_lock lock(mutex_);
      known_.id = id;
    }
  }

  void noteCreated(const std::string& key) { setWitness(key.substr(0, key.find('/'))); }
  void noteRemoving() { setWitness(""); }

 private:
  struct Known {
    /// Nodes name a deep storage once they have opened it.
    std::optional<std::string> id;
    /// For a folder without an id, such as an export's: an entry that must be in it.
    std::string witness;
  };

  Known known() {
    const std::scoped_lock lock(mutex_);
    return known_;
  }

  void setWitness(std::string entry) {
    const std::scoped_lock lock(mutex_);
    known_.witness = std::move(entry);
  }

  std::optional<std::string> readId() {
    const auto path = folder_ / "storage-id";
    return files_.exists(path) ? std::optional(std::string(files_.map(path).bytes())) : std::nullopt;
  }

  [[noreturn]] void failAsAway(std::string_view sign) const {
    fail(ErrorKind::Unavailable, "[{}] is not the folder that was opened: {}. Is it unmounted, or moved?",
         folder_.string(), sign);
  }

  FileSystem& files_;
  Path folder_;
  std::mutex mutex_;
  Known known_;
};

class FolderStorage final : public DeepStorage {
 public:
  FolderStorage(FileSystem& files, Path folder)
      : files_(files), folder_(std::move(folder)), identity_(files, folder_) {
    createFolders(files_, folder_);
    identity_.check();
  }

  bool create(const std::string& key, std::string_view bytes) override {
    const auto path = folder_ / key;
    const bool isNew = inOwnFolder([&] {
      createFolders(files_, path.parent_path());
      return createDurably(files_, path, bytes);
    });
    identity_.noteCreated(key);
    return isNew;
  }

  std::optional<Blob> read(const std::string& key) override {
    const auto path = folder_ / key;
    return inOwnFolder([&] { return unlessMissing(path, [&] { return files_.map(path); }); });
  }

  std::vector<std::string> list(const std::string& folder) override {
    auto keys = listAll(folder);
    std::erase_if(keys, [](const std::string& key) { return key.ends_with(kTemporarySuffix); });
    return keys;
  }

  void remove(const std::string& key) override {
    const auto path = folder_ / key;
    identity_.check();
    identity_.noteRemoving();
    if (files_.exists(path) && (!files_.isFolder(path) || files_.list(path).empty())) {
      files_.remove(path);
    }
    syncRemovalsIn(path.parent_path());
    identity_.check();
  }

  void clear(const std::string& folder, const std::set<std::string>& kept) override {
    for (const auto& key : listAll(folder)) {
      if (!kept.contains(key)) {
        files_.isFolder(folder_ / key) ? clear(key, kept) : remove(key);
      }
    }
    syncRemovalsIn(folder_ / folder);
    if (!folder.empty()) {
      remove(folder);
    }
  }

  void removeLeftovers(const std::string& folder) override {
    for (const auto& key : listAll(folder)) {
      if (key.ends_with(kTemporarySuffix)) {
        remove(key);
      }
    }
  }

  [[nodiscard]] std::string location() const override { return folder_.string(); }

 private:
  /// Looks afterwards too, since the folder may go away meanwhile.
  template <class Work>
  std::invoke_result_t<Work&> inOwnFolder(Work work) {
    identity_.check();
    auto result = work();
    identity_.check();
    return result;
  }

  /// Also if this call removed nothing, since an earlier one may have failed between removing and syncing.
  void syncRemovalsIn(const Path& folder) {
    if (!unlessMissing(folder, [&] { files_.sync(folder); }) && folder.has_relative_path()) {
      syncRemovalsIn(folder.parent_path());
    }
  }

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
    const auto listNames = [&] { return unlessMissing(path, [&] { return files_.list(path); }); };
    auto keys = inOwnFolder(listNames).value_or(std::vector<std::string>());
    for (auto& key : keys) {
      key.insert(0, folder.empty() ? "" : folder + "/");
    }
    return keys;
  }

  FileSystem& files_;
  Path folder_;
  FolderIdentity identity_;
};

}  // namespace

std::unique_ptr<DeepStorage> openFolderStorage(FileSystem& files, const Path& folder) {
  return std::make_unique<FolderStorage>(files, folder);
}

}  // namespace henge
