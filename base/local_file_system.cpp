#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/entropy.hpp"
#include "base/error.hpp"
#include "base/file_system.hpp"
#include "base/mapped_pages.hpp"

namespace henge {
namespace {

[[noreturn]] void failOn(std::string_view action, const Path& path, int code = errno) {
  fail(ErrorKind::Unavailable, "Cannot {} [{}]: {}", action, path.string(),
       std::generic_category().message(code));
}

class OpenFile {
 public:
  OpenFile(const Path& path, int flags) : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) {
      failOn("open", path);
    }
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { ::close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Returns the error's number, or zero.
  [[nodiscard]] int write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const auto written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) {
        return errno;
      }
      bytes.remove_prefix(std::max<ssize_t>(written, 0));
    }
    return 0;
  }

 private:
  int descriptor_;
};

class LocalFileSystem final : public FileSystem {
 public:
  Path writeTemporary(const Path& folder, std::string_view bytes) override {
    auto path = folder / fmt::format("{:016x}{}", drawEntropy(), kTemporarySuffix);
    const OpenFile file(path, O_WRONLY | O_CREAT | O_EXCL);
    if (const int code = file.write(bytes); code != 0) {
      ::unlink(path.c_str());
      failOn("write in", folder, code);
    }
    return path;
  }

  void append(const Path& path, std::string_view bytes) override {
    if (const int code = OpenFile(path, O_WRONLY | O_CREAT | O_APPEND).write(bytes); code != 0) {
      failOn("write to", path, code);
    }
  }

  void sync(const Path& path) override {
    const OpenFile file(path, O_RDONLY);
    if (::fsync(file.descriptor()) != 0) {
      failOn("sync", path);
    }
  }

  bool link(const Path& existing, const Path& name) override {
    const bool linked = ::link(existing.c_str(), name.c_str()) == 0;
    if (!linked && errno != EEXIST) {
      failOn("create", name);
    }
    return linked;
  }

  void remove(const Path& path) override {
    if (std::remove(path.c_str()) != 0 && errno != ENOENT && errno != ENOTEMPTY) {
      failOn("remove", path);
    }
  }

  void createFolder(const Path& path) override {
    if (::mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) {
      failOn("create the folder", path);
    }
  }

  bool exists(const Path& path) override {
    const bool found = ::access(path.c_str(), F_OK) == 0;
    if (!found && errno != ENOENT) {
      failOn("look for", path);
    }
    return found;
  }

  bool isFolder(const Path& path) override {
    struct stat status{};
    if (::lstat(path.c_str(), &status) != 0 && errno != ENOENT) {
      failOn("look for", path);
    }
    return S_ISDIR(status.st_mode);
  }

  std::vector<std::string> list(const Path& folder) override {
    std::error_code problem;
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder, problem)) {
      names.push_back(entry.path().filename());
    }
    if (problem) {
      failOn("list", folder, problem.value());
    }
    std::ranges::sort(names);
    return names;
  }

  Blob map(const Path& path) override {
    const OpenFile file(path, O_RDONLY);
    struct stat status{};
    if (::fstat(file.descriptor(), &status) != 0) {
      failOn("read", path);
    }
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size == 0) {
      return {};
    }
    void* address = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
    if (address == MAP_FAILED) {
      failOn("map", path);
    }
    return {std::shared_ptr<void>(address, [size](void* mapped) { ::munmap(mapped, size); }),
            {static_cast<const char*>(address), size}};
  }
};

}  // namespace

FileSystem& localFileSystem() {
  static LocalFileSystem files;
  return files;
}

void releasePages(const FileSystem& files, const Blob& mapped) {
  // The bytes of any other may be on the heap, where this would zero them.
  if (&files == &localFileSystem()) {
    ::madvise(const_cast<char*>(mapped.bytes().data()), mapped.size(), MADV_DONTNEED);
  }
}

}  // namespace henge
