// The stores that a Hadoop path can name, seen alike, and Hadoop's way of finding files in them.
#pragma once

#include "ingest/source/input_source.hpp"
#include "storage/remote/s3_client.hpp"
#include "storage/remote/web_hdfs_client.hpp"

namespace henge {

struct TreeEntry {
  /// Within the folder that was listed. Empty if the path itself is this file.
  std::string name;
  /// Null for a folder.
  std::optional<InputFile> file{};
};

/// Takes an absolute path, and gives what is in that folder, or the file itself. Null if there is neither.
using FileTree = std::function<std::optional<std::vector<TreeEntry>>(const std::string& path)>;

FileTree localTree(const WorkContext& work);
FileTree s3Tree(const S3Client& client, const std::string& bucket);
FileTree hdfsTree(const WebHdfsSettings& settings, const WorkContext& work);

/// By their names.
using FoundFiles = std::map<std::string, InputFile>;

/// Adds the files that a pattern without braces matches, and those directly in the folders that it matches,
/// but none that is empty or whose name starts with a dot or an underscore. False if it matches nothing at
/// all.
bool findFiles(const FileTree& tree, std::string_view pattern, const IngestContext& context,
               FoundFiles& found);

}  // namespace henge
