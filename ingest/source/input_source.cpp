#include "ingest/source/input_source.hpp"

#include "ingest/source/kinds/kinds.hpp"
#include "ingest/source/upload.hpp"

namespace henge {
namespace {

class BlobStream final : public ByteStream {
 public:
  explicit BlobStream(Blob blob) : blob_(std::move(blob)) {}

  std::size_t read(std::span<char> buffer) override {
    const auto count = blob_.bytes().copy(buffer.data(), buffer.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  Blob blob_;
  std::size_t taken_ = 0;
};

InputSource readInlineSource(const JsonField& field) {
  const auto encoded = field["base64"];
  if (!encoded.present()) {
    return inlineSource(field["data"].text());
  }
  auto bytes = fromBase64(encoded.text());
  if (!bytes || field["data"].present()) {
    encoded.reject("must be Base64, and cannot go with data");
  }
  return inlineSource(std::move(*bytes));
}

InputSource readCombiningSource(const JsonField& field) {
  std::vector<InputSource> delegates;
  std::ranges::transform(field["delegates"].items(), std::back_inserter(delegates), readInputSource);
  if (delegates.empty()) {
    field["delegates"].reject("needs at least one source");
  }
  return [delegates](const IngestContext& context) {
    std::vector<InputFile> files;
    for (const auto& delegate : delegates) {
      std::ranges::move(delegate(context), std::back_inserter(files));
      checkFileCount(files.size());
    }
    return files;
  };
}

}  // namespace

InputFile inlineFile(std::string data) {
  const Blob blob(std::move(data));
  return {"inline data", blob.size(), [blob] { return std::make_unique<BlobStream>(blob); }};
}

InputSource inlineSource(std::string data) {
  return [file = inlineFile(std::move(data))](const IngestContext&) { return std::vector{file}; };
}

InputSource readInputSource(const JsonField& field) {
  static const Choices<InputSource (*)(const JsonField&)> kSources{{"local", readLocalSource},
                                                                   {"inline", readInlineSource},
                                                                   {"http", readUrlSource},
                                                                   {"ftp", readUrlSource},
                                                                   {"s3", readS3Source},
                                                                   {"static-s3", readS3Source},
                                                                   {"hdfs", readHdfsSource},
                                                                   {"combining", readCombiningSource},
                                                                   {"uploaded", readUploadedSource}};
  field["systemFields"].refuseIfSet();
  return field.required()["type"].choose(kSources)(field);
}

}  // namespace henge
