// One process's way to a disk, or to the folder that is deep storage.
#pragma once

#include "base/error.hpp"
#include "base/file_system.hpp"
#include "tests/simulation/dice.hpp"

namespace henge::simulation {

/// The counts are of faults under way, which may overlap.
struct FileFaults {
  int full = 0;
  int away = 0;
  /// Some changes fail, half of them after taking effect.
  int flaky = 0;
  /// Called once, just before or after the change that many from now.
  std::function<void()> trap{};
  std::uint64_t changesUntilTrap = 0;
};

class FaultyFiles final : public FileSystem {
 public:
  FaultyFiles(FileSystem& files, FileFaults& faults, Dice& dice)
      : files_(files), faults_(faults), dice_(dice) {}

  /// For a process that has died, of which the rest of a job may still run.
  void close() { isClosed_ = true; }

  Path writeTemporary(const Path& folder, std::string_view bytes) override {
    Path path;
    grow([&] { path = files_.writeTemporary(folder, bytes); });
    return path;
  }
  void append(const Path& path, std::string_view bytes) override {
    // A write that has taken all of its bytes does not fail.
    const auto cut = dice_.below(std::max<std::size_t>(bytes.size(), 1));
    change([&] { files_.append(path, bytes.substr(0, cut)); });
    requireRoom();
    files_.append(path, bytes.substr(cut));
  }
  bool link(const Path& existing, const Path& name) override {
    bool isNew = false;
    grow([&] { isNew = files_.link(existing, name); });
    return isNew;
  }
  void createFolder(const Path& path) override {
    if (!exists(path)) {
      grow([&] { files_.createFolder(path); });
    }
  }
  void sync(const Path& path) override {
    change([&] { files_.sync(path); });
  }
  void remove(const Path& path) override {
    change([&] { files_.remove(path); });
  }
  bool exists(const Path& path) override { return reach().exists(path); }
  bool isFolder(const Path& path) override { return reach().isFolder(path); }
  std::vector<std::string> list(const Path& folder) override { return reach().list(folder); }
  Blob map(const Path& path) override { return reach().map(path); }

 private:
  static constexpr std::uint64_t kFlakyOneIn = 30;

  FileSystem& reach() {
    if (isClosed_ || faults_.away > 0) {
      fail(ErrorKind::Unavailable, "The files are out of reach");
    }
    return files_;
  }

  void mayFail() {
    if (faults_.trap && faults_.changesUntilTrap-- == 0) {
      std::exchange(faults_.trap, {})();
    }
    reach();
    if (faults_.flaky > 0 && dice_.oneIn(kFlakyOneIn)) {
      fail(ErrorKind::Unavailable, "Input/output error");
    }
  }

  void change(const std::function<void()>& effect) {
    reach();
    mayFail();
    effect();
    mayFail();
  }

  void requireRoom() const {
    if (faults_.full > 0) {
      fail(ErrorKind::Unavailable, "No space left on device");
    }
  }

  void grow(const std::function<void()>& effect) {
    requireRoom();
    change(effect);
  }

  FileSystem& files_;
  FileFaults& faults_;
  Dice& dice_;
  bool isClosed_ = false;
};

}  // namespace henge::simulation
