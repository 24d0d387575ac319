#include "apps/http/transfer/file_receiver.hpp"

#include "actors/node/storage_identity.hpp"
#include "apps/http/body_receiver.hpp"
#include "ingest/transfer/contents.hpp"

namespace henge::http {
namespace {

/// An upload on its way to deep storage, which takes only whole files.
class SpooledFile {
 public:
  explicit SpooledFile(const Services& services) : files_(services.files), folder_(services.spillFolder) {}
  SpooledFile(const SpooledFile&) = delete;
  SpooledFile& operator=(const SpooledFile&) = delete;
  ~SpooledFile() {
    // What this leaves goes at the next start.
    std::ignore = attempt([this] { return path_.empty() ? void() : files_.remove(path_); });
  }

  void append(std::string_view bytes) {
    if (path_.empty()) {
      path_ = files_.writeTemporary(folder_, bytes);
    } else {
      files_.append(path_, bytes);
    }
  }

  void store(DeepStorage& storage, const std::string& key, std::size_t expectedChecksum) {
    const auto file = path_.empty() ? Blob() : files_.map(path_);
    if (checksum(file.bytes()) != expectedChecksum) {
      fail(ErrorKind::InvalidInput, "The file does not match its checksum");
    }
    checkImportedSegment(file, key);
    // It is sent again if the answer was lost.
    if (!storage.create(key, file.bytes()) && storage.read(key).value_or(Blob()).bytes() != file.bytes()) {
      fail(ErrorKind::Conflict, "[{}] already exists in deep storage [{}]", key, storage.location());
    }
  }

 private:
  FileSystem& files_;
  Path folder_;
  Path path_;
};

/// Sees one file through. The next piece is read only when the last has been dealt with.
class FileReceiver final : public BodyReceiver {
 public:
  FileReceiver(const Call& call, ImportedFile file)
      : BodyReceiver(call),
        services_(call.gateway.services()),
        metadata_(call.gateway.metadata()),
        directory_(call.gateway.directory()),
        version_(file.version),
        key_(std::move(file.key)),
        checksum_(file.checksum) {}

  void start() override { readPiece(); }

  [[nodiscard]] Status status() const override { return {{"key", key_}}; }

 private:
  Callback<Done> then(void (FileReceiver::*next)()) {
    return [this, next](const Result<Done>& step) {
      step.ok() ? (this->*next)() : answer(errorResponse(step.error()));
    };
  }

  void take(std::optional<std::string> piece) override {
    if (!piece) {
      answer(errorResponse({ErrorKind::Cancelled, "The upload broke off"}));
    } else if (piece->empty()) {
      // Only now, since a slow upload may outlast its import.
      request(metadata_, CheckImport{version_}, then(&FileReceiver::store));
    } else {
      offload(
          services_.runtime.io(), [file = file_, bytes = std::move(*piece)] { file->append(bytes); },
          then(&FileReceiver::readPiece));
    }
  }

  void store() {
    const auto work = [file = std::move(file_), &storage = services_.deepStorage, directory = directory_,
                       key = key_, expected = checksum_] {
      checkSharesStorage(storage, directory);
      file->store(storage, key, expected);
    };
    offload(services_.runtime.drivers(), work, then(&FileReceiver::acknowledge));
  }

  void acknowledge() { answer({"{}"}); }

  const Services& services_;
  Ref<MetadataProtocol> metadata_;
  Directory directory_;
  Version version_;
  std::string key_;
  std::size_t checksum_;
  std::shared_ptr<SpooledFile> file_ = std::make_shared<SpooledFile>(services_);
};

}  // namespace

void receiveImportedFile(const Call& call, ImportedFile file) {
  call.gateway.services().runtime.spawn<FileReceiver>(call, std::move(file));
}

}  // namespace henge::http
