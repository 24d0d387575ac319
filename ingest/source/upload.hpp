// Files that come with a task's spec. They lie in one folder of deep storage, in pieces, so that any worker
// can read them. The folder belongs to the task and is never named by its spec.
#pragma once

#include "ingest/source/input_source.hpp"

namespace henge {

struct UploadedFile {
  std::string name;
  std::uint64_t bytes = 0;
};

/// Stores files as their bytes come. Calls block. Not thread-safe.
class UploadWriter {
 public:
  static constexpr std::size_t kPieceBytes = 4 * kMiB;
  static constexpr std::size_t kMaxFiles = 1000;

  UploadWriter(DeepStorage& storage, std::string folder, MemoryBudget& memory);

  void beginFile(std::string name);
  void write(std::string_view bytes);
  void endFile();

  [[nodiscard]] const std::vector<UploadedFile>& files() const { return files_; }

 private:
  void storePiece();

  DeepStorage& storage_;
  std::string folder_;
  Reservation reservation_;
  std::vector<UploadedFile> files_;
  std::string piece_;
};

/// The spec with these files as its source, and all else as it was written. Throws InvalidInput unless it is
/// of a task that has an input source.
std::string specWithUploads(std::string_view spec, const std::vector<UploadedFile>& files);

InputSource readUploadedSource(const JsonField& field);

}  // namespace henge
