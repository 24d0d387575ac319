// The multipart body of an upload, made a piece at a time.
#pragma once

#include "ingest/source/input_source.hpp"

namespace henge::loading {

class UploadForm {
 public:
  /// The files must outlive this.
  UploadForm(std::string spec, const std::vector<InputFile>& files);

  [[nodiscard]] std::string contentType() const { return "multipart/form-data; boundary=" + boundary_; }

  /// Empty at the end. Blocks.
  std::string nextPiece();

  /// Until then the server can have begun no task.
  [[nodiscard]] bool hasEnded() const { return hasEnded_; }

 private:
  [[nodiscard]] std::string headOf(std::string_view disposition) const;

  std::string spec_;
  const std::vector<InputFile>& files_;
  /// Random, so that no file holds it.
  std::string boundary_;
  std::size_t opened_ = 0;
  std::unique_ptr<ByteStream> file_;
  bool hasEnded_ = false;
};

}  // namespace henge::loading
