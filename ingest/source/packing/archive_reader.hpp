// Reads the files of a zip or tar archive in one pass, through libarchive. Not thread-safe.
#pragma once

#include <exception>
#include <optional>

#include "base/bytes.hpp"
#include "ingest/source/packing/packing.hpp"

struct archive;        // NOLINT(readability-identifier-naming)
struct archive_entry;  // NOLINT(readability-identifier-naming)

namespace henge {

class ArchiveReader {
 public:
  ArchiveReader(Packing packing, std::unique_ptr<ByteStream> stored, std::string name);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;

  /// Names the next file as "archive!path", passing over folders and what file managers leave in them. Null
  /// at the end, once the archive is known to be whole.
  std::optional<std::string> nextFile();

  /// The bytes of the current file. It must not outlive this.
  std::unique_ptr<ByteStream> openFile();

 private:
  class FileStream;

  std::span<const char> readStored();
  [[nodiscard]] bool isWanted(archive_entry* entry, std::string_view path) const;
  void checkNothingSkipped() const;
  void checkEnd();
  [[noreturn]] void failWithReason();

  Packing packing_;
  std::unique_ptr<ByteStream> stored_;
  std::string name_;
  Buffer<char> held_;
  /// The last bytes read, among which a zip says how many entries it has.
  std::string tail_;
  std::uint64_t storedBytes_ = 0;
  bool fileEnded_ = false;
  /// What `stored_` threw, which cannot pass through libarchive.
  std::exception_ptr storedFailure_;
  std::uint64_t entries_ = 0;
  std::uint64_t files_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace henge
