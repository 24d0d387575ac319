// Lists and reads files of HDFS through its REST API, WebHDFS. Thread-safe.
#pragma once

#include "ingest/source/remote/retrying.hpp"

namespace henge {

struct WebHdfsSettings {
  /// Of the name node or an HttpFS gateway, such as http://host:9870.
  std::string url;
  /// What stands before a path in messages, such as hdfs://host.
  std::string shownRoot;
  /// Empty for the cluster's default.
  std::string user{};
  Patience patience{};
};

struct HdfsStatus {
  /// Within the folder that was listed. Empty if the path itself is this file.
  std::string name;
  bool isFolder = false;
  std::uint64_t bytes = 0;
  /// Changes whenever the file does.
  std::string version{};
};

class WebHdfsClient {
 public:
  WebHdfsClient(WebHdfsSettings settings, const WorkContext& work)
      : settings_(std::make_shared<const WebHdfsSettings>(std::move(settings))), work_(work) {}

  /// Visits what is in a folder, or the file itself. Throws NotFound.
  void list(const std::string& path, const std::function<void(HdfsStatus)>& visit) const;

  /// Connects at the first read. The stream may outlive the client.
  [[nodiscard]] std::unique_ptr<ByteStream> read(const std::string& path, const std::string& version) const;

 private:
  /// Throws unless the answer is a success.
  [[nodiscard]] std::unique_ptr<Transfer> send(const std::string& path, const std::string& operation) const;
  [[nodiscard]] Retries retriesFor(const std::string& path) const;

  std::shared_ptr<const WebHdfsSettings> settings_;
  WorkContext work_;
};

}  // namespace henge
