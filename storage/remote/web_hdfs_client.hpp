// Requests to HDFS through its REST API, WebHDFS. Thread-safe.
#pragma once

#include "storage/remote/retrying.hpp"

namespace henge {

struct WebHdfsSettings {
  /// Of the name node or an HttpFS gateway, such as http://host:9870.
  std::string url;
  /// What stands before a path in messages, such as hdfs://host.
  std::string shownRoot;
  /// Empty for the cluster's default.
  std::string user{};
  Patience patience{};
  /// Other name nodes, for when the one in use does not answer or is a standby.
  std::vector<std::string> otherUrls{};
  /// Where the user can set these, for messages.
  const char* urlSetting = "nameNodes";
  const char* userSetting = "user";
};

struct HdfsStatus {
  /// Within the folder that was listed. Empty if the path itself is this file.
  std::string name;
  bool isFolder = false;
  std::uint64_t bytes = 0;
  /// Changes whenever the file does, but not when it is renamed.
  std::string version{};
  Timestamp modified{};
};

class WebHdfsClient {
 public:
  WebHdfsClient(WebHdfsSettings settings, const WorkContext& work);

  /// Visits what is in a folder, or the file itself. Throws NotFound.
  void list(const std::string& path, const std::function<void(HdfsStatus)>& visit) const;

  /// Connects at the first read. The stream may outlive the client.
  [[nodiscard]] std::unique_ptr<ByteStream> read(const std::string& path, const std::string& version) const;

  // Each of the following is one try.

  /// Null if there is nothing at the path.
  [[nodiscard]] std::optional<HdfsStatus> describe(const std::string& path) const;
  /// Makes missing folders, and syncs the blocks to disk. Others can see the file before it is whole.
  void write(const std::string& path, std::string_view bytes) const;
  /// Atomic. False if the new name is taken, or if the file or the new name's folder is missing.
  [[nodiscard]] bool rename(const std::string& path, const std::string& newPath) const;
  void createFolders(const std::string& path) const;
  /// Does nothing if there is nothing at the path, or a folder with contents that are to stay.
  void remove(const std::string& path, bool withContents) const;

  [[nodiscard]] Retries retriesFor(const std::string& path, const char* action = "read") const;

 private:
  struct Session;
  /// Names of Java exceptions.
  using Exceptions = std::vector<std::string_view>;

  /// To a name node, which `request` has no URL of. Gives null for a failure that is `expected`.
  [[nodiscard]] std::unique_ptr<Transfer> send(const std::string& path, const std::string& operation,
                                               TransferRequest request = {},
                                               const Exceptions& expected = {}) const;
  [[nodiscard]] std::unique_ptr<Transfer> transfer(TransferRequest request, const Exceptions& expected) const;

  std::shared_ptr<const WebHdfsSettings> settings_;
  std::shared_ptr<Session> session_;
  WorkContext work_;
};

}  // namespace henge
