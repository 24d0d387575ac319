// The flags that say how to reach deep storage, for every command that opens it.
#pragma once

#include <CLI/CLI.hpp>

#include "storage/deep_storage_options.hpp"

namespace henge {

/// Leaves the location to the command. The environment is read later, so no secret can show as a default.
inline void addDeepStorageFlags(CLI::App& command, DeepStorageOptions& options) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* purpose) {
    return command.add_option(name, value, purpose)->type_name(type)->group("Deep storage");
  };
  add("--deep-storage-timeout-seconds", options.timeoutSeconds, "N", "How long S3 or HDFS may be silent")
      ->check(CLI::Range(1, 600).description(""));
  add("--s3-endpoint", options.s3Endpoint, "URL", "By default AWS_ENDPOINT_URL_S3, or Amazon's own");
  add("--s3-region", options.s3Region, "NAME", "By default AWS_REGION, or where the bucket is");
  add("--s3-addressing", options.s3Addressing, "path|virtual",
      "Where a URL has the bucket; by default virtual for Amazon's own endpoint, else path")
      ->check(CLI::IsMember({"path", "virtual"}).description(""));
  add("--s3-access-key-id", options.s3AccessKeyId, "ID", "By default AWS_ACCESS_KEY_ID");
  add("--s3-secret-access-key", options.s3SecretAccessKey, "SECRET",
      "Best given in --config, since other users can see a command line");
  add("--s3-session-token", options.s3SessionToken, "TOKEN", "For a temporary key");
  add("--hdfs-user", options.hdfsUser, "NAME", "By default HADOOP_USER_NAME");
}

}  // namespace henge
