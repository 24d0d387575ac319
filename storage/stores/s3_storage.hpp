// Deep storage in a bucket. A file is created with If-None-Match, and is marked with a token, by which a
// writer that lost S3's answer tells its own file from a rival's.
#pragma once

#include "storage/remote/s3_client.hpp"
#include "storage/stores/remote_storage.hpp"

namespace henge {

class S3Storage final : public RemoteStorage {
 public:
  /// A file of `partBytes` or more goes up in parts.
  S3Storage(Setting setting, S3Settings settings, std::size_t partBytes)
      : RemoteStorage(std::move(setting)), client_(std::move(settings), work()), partBytes_(partBytes) {}

 private:
  bool createFile(const std::string& key, std::string_view bytes) override;
  std::unique_ptr<ByteStream> openFile(const std::string& key) override;
  std::vector<std::string> namesIn(const std::string& folder) override;
  void removeFile(const std::string& key) override;
  void clearFolder(const std::string& folder, const std::set<std::string>& kept) override;

  [[nodiscard]] S3Object objectOf(const std::string& key) const;
  /// What the objects in a folder begin with.
  [[nodiscard]] S3Object prefixOf(const std::string& folder) const;
  /// The object's token, or null if there is no such object.
  [[nodiscard]] std::optional<std::string> writerOf(const S3Object& object) const;
  void removeObject(const S3Object& object) const;

  S3Client client_;
  std::size_t partBytes_;
};

}  // namespace henge
