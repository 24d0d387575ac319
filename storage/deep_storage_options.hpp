// Opens the deep storage that a user names: a folder, S3, or HDFS.
#pragma once

#include "storage/deep_storage.hpp"

namespace henge {

/// What is empty is taken from the environment.
struct DeepStorageOptions {
  /// A folder, s3://BUCKET/PREFIX, or webhdfs://HOST:PORT,.../PATH, with swebhdfs for HTTPS.
  std::string location{};
  /// How long a server may be silent. A call gives up after two such tries.
  std::uint32_t timeoutSeconds = 10;

  std::string s3Endpoint{};
  std::string s3Region{};
  /// "path" or "virtual". If empty, only Amazon's own endpoint has the bucket in the host's name.
  std::string s3Addressing{};
  std::string s3AccessKeyId{};
  std::string s3SecretAccessKey{};
  std::string s3SessionToken{};
  /// A file of this size or more goes up in parts of this size. S3 takes none below 5 MiB.
  std::size_t s3PartBytes = 32 * kMiB;
  std::uint32_t s3KeysPerPage = 1000;

  std::string hdfsUser{};
};

struct StorageLocation {
  enum class Kind : std::uint8_t { Folder, S3, Hdfs };

  Kind kind = Kind::Folder;
  /// The bucket, or the URL of each name node.
  std::vector<std::string> hosts{};
  /// For S3 and HDFS: without a slash at either end, and perhaps empty.
  std::string path{};
  /// What stands before the path, such as s3://bucket.
  std::string root{};

  /// The path of a key. That of the empty key is the location's own.
  [[nodiscard]] std::string pathOf(const std::string& key) const {
    return path.empty() || key.empty() ? path + key : path + "/" + key;
  }
  [[nodiscard]] std::string shown() const { return path.empty() ? root : root + "/" + path; }
};

/// Throws InvalidInput, and quotes nothing that could be a password.
StorageLocation parseStorageLocation(const std::string& text);

enum class DeepStorageUse : std::uint8_t { Read, Write };

/// Throws if the store is out of reach, or is to be written and lets a file be overwritten.
/// Large downloads are kept in `spillFolder` while they are in use.
std::unique_ptr<DeepStorage> openDeepStorage(const DeepStorageOptions& options, FileSystem& files,
                                             const Path& spillFolder,
                                             DeepStorageUse use = DeepStorageUse::Write);

}  // namespace henge
