#include "base/entropy.hpp"
#include "storage/deep_storage_options.hpp"
#include "storage/stores/hdfs_storage.hpp"
#include "storage/stores/s3_storage.hpp"

namespace henge {
namespace {

constexpr std::string_view kFirstProbe = "first";
constexpr std::string_view kSecondProbe = "second";

Patience patienceOf(const DeepStorageOptions& options) {
  const Millis timeout = std::chrono::seconds(options.timeoutSeconds);
  return {.timeout = timeout, .retries = 4, .retryFor = timeout};
}

S3Settings s3SettingsOf(const DeepStorageOptions& options) {
  const bool hasKey = !options.s3AccessKeyId.empty();
  if (hasKey == options.s3SecretAccessKey.empty() || (!hasKey && !options.s3SessionToken.empty())) {
    fail(ErrorKind::InvalidInput, "A key for S3 needs both --s3-access-key-id and --s3-secret-access-key");
  }
  auto settings =
      S3Settings{.endpoint = options.s3Endpoint,
                 .region = options.s3Region,
                 .key = hasKey ? std::optional(Login{options.s3AccessKeyId, options.s3SecretAccessKey})
                               : std::nullopt,
                 .sessionToken = options.s3SessionToken,
                 .patience = patienceOf(options),
                 .keysPerPage = options.s3KeysPerPage,
                 .keySettings = "--s3-access-key-id and --s3-secret-access-key"}
          .withEnvironment();
  settings.usesPathStyle =
      options.s3Addressing.empty() ? !settings.endpoint.empty() : options.s3Addressing == "path";
  return settings;
}

WebHdfsSettings hdfsSettingsOf(const DeepStorageOptions& options, const StorageLocation& location) {
  return {
      .url = location.hosts.front(),
      .shownRoot = location.root,
      .user = options.hdfsUser.empty() ? environmentValue("HADOOP_USER_NAME").value_or("") : options.hdfsUser,
      .patience = patienceOf(options),
      .otherUrls = {location.hosts.begin() + 1, location.hosts.end()},
      .urlSetting = "the location",
      .userSetting = "--hdfs-user"};
}

/// Some stores take the condition on a write and ignore it. Only trying shows that.
void checkNeverOverwrites(DeepStorage& storage) {
  const auto key = "check-" + randomName();
  const bool created = storage.create(key, kFirstProbe);
  auto keepsFirst = attempt([&] {
    return !storage.create(key, kSecondProbe) && storage.read(key).value_or(Blob()).bytes() == kFirstProbe;
  });
  auto removed = attempt([&] { storage.remove(key); });
  if (!keepsFirst.value() || !created) {
    fail(ErrorKind::InvalidInput,
         "[{}] ignores create-if-absent (If-None-Match on S3), so two coordinators could overwrite each "
         "other's records",
         storage.location());
  }
  removed.value();
}

std::unique_ptr<DeepStorage> openRemoteStorage(const DeepStorageOptions& options,
                                               const RemoteStorage::Setting& setting, DeepStorageUse use) {
  const bool isS3 = setting.location.kind == StorageLocation::Kind::S3;
  std::unique_ptr<DeepStorage> storage;
  if (isS3) {
    storage = std::make_unique<S3Storage>(setting, s3SettingsOf(options), options.s3PartBytes);
  } else {
    storage = std::make_unique<HdfsStorage>(setting, hdfsSettingsOf(options, setting.location));
  }
  storage->list("");
  if (use == DeepStorageUse::Write) {
    checkNeverOverwrites(*storage);
  }
  if (use == DeepStorageUse::Write && isS3) {
    // A store may heed the condition on a whole upload only. Here the second probe goes up as one part.
    S3Storage inParts(setting, s3SettingsOf(options), kSecondProbe.size());
    checkNeverOverwrites(inParts);
  }
  return storage;
}

}  // namespace

std::unique_ptr<DeepStorage> openDeepStorage(const DeepStorageOptions& options, FileSystem& files,
                                             const Path& spillFolder, DeepStorageUse use) {
  const auto location = parseStorageLocation(options.location);
  if (location.kind == StorageLocation::Kind::Folder) {
    if (use == DeepStorageUse::Read && !files.exists(options.location)) {
      fail(ErrorKind::NotFound, "There is no folder [{}]", options.location);
    }
    return openFolderStorage(files, options.location);
  }
  try {
    return openRemoteStorage(options, {location, files, spillFolder}, use);
  } catch (const Error& error) {
    fail(error.kind(), "Deep storage is not usable. {}", error.what());
  }
}

}  // namespace henge
