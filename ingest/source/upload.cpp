#include "ingest/source/upload.hpp"

#include "base/json_writer.hpp"
#include "ingest/spec/spec_edit.hpp"

namespace henge {
namespace {

/// `offset` is of any byte in the piece.
std::string uploadKeyOf(const std::string& folder, std::size_t file, std::uint64_t offset) {
  return fmt::format("{}/{}-{}", folder, file, offset / UploadWriter::kPieceBytes);
}

class UploadedStream final : public ByteStream {
 public:
  UploadedStream(const IngestContext& context, std::size_t number, UploadedFile file)
      : storage_(context.deepStorage),
        work_(context.work),
        folder_(context.uploads),
        number_(number),
        file_(std::move(file)) {}

  std::size_t read(std::span<char> buffer) override {
    std::size_t filled = 0;
    while (filled < buffer.size() && offset_ < file_.bytes) {
      const auto within = offset_ % UploadWriter::kPieceBytes;
      if (within == 0) {
        fetchPiece();
      }
      const auto count = piece_.bytes().copy(&buffer[filled], buffer.size() - filled, within);
      filled += count;
      offset_ += count;
    }
    return filled;
  }

 private:
  void fetchPiece() {
    work_.throwIfStopped();
    piece_ = storage_.read(uploadKeyOf(folder_, number_, offset_)).value_or(Blob());
    if (piece_.size() != std::min(UploadWriter::kPieceBytes, file_.bytes - offset_)) {
      fail(ErrorKind::Corrupt, "A part of the uploaded file [{}] is missing from deep storage", file_.name);
    }
  }

  DeepStorage& storage_;
  WorkContext work_;
  std::string folder_;
  std::size_t number_;
  UploadedFile file_;
  std::uint64_t offset_ = 0;
  Blob piece_;
};

}  // namespace

UploadWriter::UploadWriter(DeepStorage& storage, std::string folder, MemoryBudget& memory)
    : storage_(storage), folder_(std::move(folder)), reservation_(memory, "An upload", kPieceBytes) {
  piece_.reserve(kPieceBytes);
}

void UploadWriter::beginFile(std::string name) {
  if (files_.size() == kMaxFiles) {
    fail(ErrorKind::ResourceLimit, "An upload may have {} files at most; pack them in an archive", kMaxFiles);
  }
  files_.push_back({std::move(name)});
}

void UploadWriter::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto fitting = bytes.substr(0, kPieceBytes - piece_.size());
    piece_ += fitting;
    bytes.remove_prefix(fitting.size());
    if (piece_.size() == kPieceBytes) {
      storePiece();
    }
  }
}

void UploadWriter::endFile() {
  if (!piece_.empty()) {
    storePiece();
  }
}

void UploadWriter::storePiece() {
  auto& file = files_.back();
  if (!storage_.create(uploadKeyOf(folder_, files_.size() - 1, file.bytes), piece_)) {
    fail(ErrorKind::Conflict, "Another upload is using [{}]", folder_);
  }
  file.bytes += piece_.size();
  piece_.clear();
}

std::string specWithUploads(std::string_view spec, const std::vector<UploadedFile>& files) {
  const JsonDocument document(spec);
  const auto type = document.root()["type"];
  if (lowerCase(type.text()) != "index" && lowerCase(type.text()) != "index_parallel") {
    type.reject("must be index or index_parallel for files that are uploaded");
  }
  if (const auto io = document.root()["spec"]["ioConfig"]; io.present() && !io.isObject()) {
    io.reject("must be an object");
  }
  JsonWriter source;
  source.beginObject().key("type").text("uploaded").key("files").beginArray();
  for (const auto& file : files) {
    source.beginObject().key("name").text(file.name).key("bytes").count(file.bytes).endObject();
  }
  return specWithMember(spec, {"spec", "ioConfig", "inputSource"}, source.endArray().endObject().take());
}

InputSource readUploadedSource(const JsonField& field) {
  std::vector<UploadedFile> uploaded;
  for (const auto& file : field["files"].items()) {
    uploaded.push_back({file["name"].text(), static_cast<std::uint64_t>(file["bytes"].integer(0))});
  }
  return [uploaded](const IngestContext& context) {
    if (context.uploads.empty()) {
      fail(ErrorKind::InvalidInput, "No files came with this spec; send both to POST /henge/v1/load");
    }
    std::vector<InputFile> files;
    files.reserve(uploaded.size());
    for (const auto& file : uploaded) {
      files.push_back({file.name, file.bytes, [context, number = files.size(), file] {
                         return std::make_unique<UploadedStream>(context, number, file);
                       }});
    }
    return files;
  };
}

}  // namespace henge
