// Files in memory, with a power switch: only what was synced is there afterwards.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/file_system.hpp"

namespace henge::test {

/// Paths are absolute, or relative to a working folder named ".".
class MemoryFileSystem final : public FileSystem {
 public:
  /// After that many more changes, every change throws Unavailable until losePower().
  void failAfter(std::size_t changes) {
    const std::scoped_lock lock(mutex_);
    changesLeft_ = changes;
  }

  /// While it is full, an append creates its file, writes half of the bytes and throws Unavailable.
  void setFull(bool isFull) {
    const std::scoped_lock lock(mutex_);
    isFull_ = isFull;
  }

  /// Goes back to the names and the bytes that were synced. With `luck`, some of the others stay too.
  void losePower(Random* luck = nullptr) {
    const std::scoped_lock lock(mutex_);
    changesLeft_.reset();
    revert(*root_, luck);
    revert(*working_, luck);
  }

  Path writeTemporary(const Path& folder, std::string_view bytes) override {
    const auto lock = beginChange();
    const auto name = fmt::format("{}{}", ++temporaries_, kTemporarySuffix);
    at(folder)->names[name] = std::make_shared<Node>(Node{.bytes = Blob(std::string(bytes))});
    return folder / name;
  }

  void append(const Path& path, std::string_view bytes) override {
    const auto lock = beginChange();
    auto& node = at(path.parent_path())->names[path.filename()];
    node = node ? node : std::make_shared<Node>();
    node->bytes =
        Blob(std::string(node->bytes.bytes()).append(bytes.substr(0, bytes.size() / (isFull_ ? 2 : 1))));
    if (isFull_) {
      fail(ErrorKind::Unavailable, "The disk is full");
    }
  }

  void sync(const Path& path) override {
    const auto lock = beginChange();
    if (path.empty()) {
      fail(ErrorKind::Unavailable, "Cannot sync an empty path");
    }
    const auto node = at(path);
    node->syncedBytes = node->bytes;
    node->syncedNames = node->names;
  }

  bool link(const Path& existing, const Path& name) override {
    const auto lock = beginChange();
    return at(name.parent_path())->names.emplace(name.filename(), at(existing)).second;
  }

  void remove(const Path& path) override {
    const auto lock = beginChange();
    if (const auto node = find(path); node && node->names.empty()) {
      at(path.parent_path())->names.erase(path.filename());
    }
  }

  void createFolder(const Path& path) override {
    const auto lock = beginChange();
    if (!find(path)) {
      at(path.parent_path())->names[path.filename()] = std::make_shared<Node>(Node{.isFolder = true});
    }
  }

  bool exists(const Path& path) override {
    const std::scoped_lock lock(mutex_);
    return find(path) != nullptr;
  }

  bool isFolder(const Path& path) override {
    const std::scoped_lock lock(mutex_);
    const auto node = find(path);
    return node && node->isFolder;
  }

  std::vector<std::string> list(const Path& folder) override {
    const std::scoped_lock lock(mutex_);
    const auto listed = at(folder);
    std::vector<std::string> names;
    names.reserve(listed->names.size());
    for (const auto& [name, node] : listed->names) {
      names.push_back(name);
    }
    return names;
  }

  Blob map(const Path& path) override {
    const std::scoped_lock lock(mutex_);
    return at(path)->bytes;
  }

 private:
  /// A file, which has bytes, or a folder, which has names.
  struct Node {
    bool isFolder = false;
    Blob bytes{};
    Blob syncedBytes{};
    std::map<std::string, std::shared_ptr<Node>> names{};
    std::map<std::string, std::shared_ptr<Node>> syncedNames{};
  };

  static void revert(Node& node, Random* luck) {
    if (luck != nullptr && luck->next() % 2 == 0) {
      const auto unsynced = node.bytes.size() - node.syncedBytes.size();
      const auto lost = luck->next() % (unsynced + 1);
      node.syncedBytes = Blob(std::string(node.bytes.bytes().substr(0, node.bytes.size() - lost)));
      node.syncedNames = node.names;
    }
    node.bytes = node.syncedBytes;
    node.names = node.syncedNames;
    for (const auto& [name, child] : node.names) {
      revert(*child, luck);
    }
  }

  std::unique_lock<std::mutex> beginChange() {
    std::unique_lock lock(mutex_);
    if (changesLeft_) {
      if (*changesLeft_ == 0) {
        fail(ErrorKind::Unavailable, "The disk has failed");
      }
      --*changesLeft_;
    }
    return lock;
  }

  [[nodiscard]] std::shared_ptr<Node> find(const Path& path) const {
    auto node = path.is_absolute() ? root_ : working_;
    for (const auto& part : path.relative_path()) {
      if (node && !part.empty() && part != ".") {
        const auto child = node->names.find(part);
        node = child == node->names.end() ? nullptr : child->second;
      }
    }
    return node;
  }

  [[nodiscard]] std::shared_ptr<Node> at(const Path& path) const {
    auto node = find(path);
    if (!node) {
      fail(ErrorKind::Unavailable, "Cannot open [{}]: No such file or directory", path.string());
    }
    return node;
  }

  std::mutex mutex_;
  std::shared_ptr<Node> root_ = std::make_shared<Node>();
  std::shared_ptr<Node> working_ = std::make_shared<Node>();
  std::optional<std::size_t> changesLeft_;
  bool isFull_ = false;
  std::size_t temporaries_ = 0;
};

}  // namespace henge::test
