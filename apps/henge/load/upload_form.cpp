#include "apps/henge/load/upload_form.hpp"

#include "apps/client/terminal.hpp"
#include "base/bytes.hpp"
#include "base/entropy.hpp"

namespace henge::loading {
namespace {

constexpr std::size_t kFormPieceBytes = 256 * kKiB;

std::string quotedForHeader(std::string_view name) {
  std::string quoted = "\"";
  for (const char letter : client::printable(name)) {
    quoted.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
  }
  return quoted + '"';
}

}  // namespace

UploadForm::UploadForm(std::string spec, const std::vector<InputFile>& files)
    : spec_(std::move(spec)), files_(files), boundary_(randomName()) {}

std::string UploadForm::nextPiece() {
  if (!spec_.empty()) {
    return headOf("name=\"spec\"").substr(2) + std::exchange(spec_, {});
  }
  if (file_) {
    std::string piece(kFormPieceBytes, '\0');
    piece.resize(file_->read(piece));
    if (!piece.empty()) {
      return piece;
    }
    file_.reset();
  }
  if (opened_ < files_.size()) {
    const auto& file = files_[opened_++];
    file_ = file.open();
    return headOf("name=\"file\"; filename=" + quotedForHeader(file.name));
  }
  return std::exchange(hasEnded_, true) ? "" : fmt::format("\r\n--{}--\r\n", boundary_);
}

std::string UploadForm::headOf(std::string_view disposition) const {
  return fmt::format("\r\n--{}\r\nContent-Disposition: form-data; {}\r\n\r\n", boundary_, disposition);
}

}  // namespace henge::loading
