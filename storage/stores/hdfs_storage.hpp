// Deep storage in HDFS. A file is written under a temporary name, and then renamed, which never overwrites.
#pragma once

#include <atomic>

#include "storage/remote/web_hdfs_client.hpp"
#include "storage/stores/remote_storage.hpp"

namespace henge {

class HdfsStorage final : public RemoteStorage {
 public:
  HdfsStorage(Setting setting, WebHdfsSettings settings)
      : RemoteStorage(std::move(setting)), client_(std::move(settings), work()) {}

 private:
  bool createFile(const std::string& key, std::string_view bytes) override;
  std::unique_ptr<ByteStream> openFile(const std::string& key) override;
  std::vector<std::string> namesIn(const std::string& folder) override;
  void removeFile(const std::string& key) override;
  void clearFolder(const std::string& folder, const std::set<std::string>& kept) override;

  [[nodiscard]] std::string pathOf(const std::string& key) const;
  [[nodiscard]] std::string temporaryFolder() const;
  /// With their names as keys have them.
  [[nodiscard]] std::vector<HdfsStatus> entriesIn(const std::string& folder) const;
  /// The name in the status is the whole path.
  [[nodiscard]] HdfsStatus writeTemporary(std::string_view bytes) const;
  /// One try. False if another file has the path.
  [[nodiscard]] bool moveIntoPlace(const HdfsStatus& temporary, const std::string& path) const;
  /// Does nothing if it has run lately. `now` is by the name node's clock.
  void sweepTemporaries(Timestamp now);

  WebHdfsClient client_;
  std::atomic<Timestamp> nextSweep_{};
};

}  // namespace henge
