#include "ingest/source/kinds/file_tree.hpp"

#include "base/text.hpp"
#include "ingest/source/kinds/glob.hpp"
#include "ingest/source/kinds/kinds.hpp"

namespace henge {
namespace {

using TreeEntries = std::optional<std::vector<TreeEntry>>;

bool isHidden(std::string_view name) {
  return name.starts_with('.') || name.starts_with('_');
}

void addEntry(std::vector<TreeEntry>& entries, TreeEntry entry) {
  entries.push_back(std::move(entry));
  checkFileCount(entries.size());
}

std::string childOf(const std::string& folder, const std::string& name) {
  return folder.ends_with('/') ? folder + name : folder + "/" + name;
}

class FileSearch {
 public:
  FileSearch(const FileTree& tree, const IngestContext& context, FoundFiles& found)
      : tree_(tree), context_(context), found_(found) {}

  /// True if anything matches the names that remain.
  bool descend(std::string path, std::span<const std::string> names) {
    context_.work.throwIfStopped();
    for (; !names.empty() && names[0].find_first_of("*?[\\") == std::string::npos; names = names.subspan(1)) {
      path = childOf(path, names[0]);
    }
    auto entries = tree_(path);
    if (!entries) {
      return false;
    }
    if (names.empty()) {
      takeFiles(path, *entries);
      return true;
    }
    const Glob glob(names[0]);
    const bool isLast = names.size() == 1;
    bool matched = false;
    for (auto& [name, file] : *entries) {
      // What a job has not committed lies in _temporary, so a wildcard leads into no hidden folder.
      if (name.empty() || (isHidden(name) && !isHidden(names[0])) || !glob.matches(name)) {
        continue;
      }
      if (!file) {
        matched = descend(childOf(path, name), names.subspan(1)) || matched;
      } else if (isLast) {
        take(std::move(*file));
        matched = true;
      }
    }
    return matched;
  }

 private:
  void takeFiles(const std::string& path, std::vector<TreeEntry>& entries) {
    std::size_t folders = 0;
    for (auto& [name, file] : entries) {
      if (isHidden(name)) {
        continue;
      }
      if (file) {
        take(std::move(*file));
      } else {
        ++folders;
      }
    }
    if (folders > 0) {
      context_.report({.note = fmt::format("[{}] has {}, whose files are not read; add /* to read them", path,
                                           counted(folders, "folder"))});
    }
  }

  void take(InputFile file) {
    if (file.bytes != 0U) {
      const auto name = file.name;
      found_.emplace(name, std::move(file));
      checkFileCount(found_.size());
    }
  }

  const FileTree& tree_;
  const IngestContext& context_;
  FoundFiles& found_;
};

}  // namespace

FileTree localTree(const WorkContext& work) {
  return [work](const std::string& path) -> TreeEntries {
    try {
      if (!std::filesystem::is_directory(path)) {
        return std::filesystem::exists(path) ? TreeEntries({{"", localFile(path, work)}}) : std::nullopt;
      }
      std::vector<TreeEntry> entries;
      for (const auto& entry : std::filesystem::directory_iterator(path)) {
        if (entry.is_directory()) {
          addEntry(entries, {entry.path().filename()});
        } else if (entry.is_regular_file()) {
          addEntry(entries, {entry.path().filename(), localFile(entry.path().lexically_normal(), work)});
        } else if (!entry.exists()) {
          // A link that leads nowhere fails the load, but only if it is among the files to read.
          const auto open = [link = entry.path(), work] { return localFile(link, work).open(); };
          addEntry(entries, {entry.path().filename(), InputFile{entry.path(), std::nullopt, open}});
        }
      }
      return entries;
    } catch (const std::filesystem::filesystem_error& problem) {
      fail(ErrorKind::InvalidInput, "Cannot read [{}]: {}", path, problem.code().message());
    }
  };
}

FileTree s3Tree(const S3Client& client, const std::string& bucket) {
  return [client, bucket](const std::string& path) -> TreeEntries {
    const auto folder = childOf(path, "").substr(1);
    std::vector<TreeEntry> entries;
    bool exists = false;
    client.list({bucket, folder}, S3Client::Depth::OneLevel, [&](S3Object object) {
      exists = true;
      auto name = object.key.substr(folder.size());
      if (name.size() > 1 && name.ends_with('/')) {
        addEntry(entries, {name.substr(0, name.size() - 1)});
      } else if (!name.empty() && name != "/") {
        addEntry(entries, {std::move(name), s3File(client, std::move(object))});
      }
    });
    if (exists || folder.empty()) {
      return entries;
    }
    auto object = attempt([&] { return client.describe({bucket, path.substr(1)}); });
    if (!object.ok() && object.error().kind() == ErrorKind::NotFound) {
      return std::nullopt;
    }
    return TreeEntries({{"", s3File(client, object.value())}});
  };
}

FileTree hdfsTree(const WebHdfsSettings& settings, const WorkContext& work) {
  return [client = WebHdfsClient(settings, work), root = settings.shownRoot](const std::string& path) {
    std::vector<TreeEntry> entries;
    const auto visit = [&](const HdfsStatus& status) {
      const auto whole = status.name.empty() ? path : childOf(path, status.name);
      const auto open = [client, whole, version = status.version] { return client.read(whole, version); };
      addEntry(entries,
               {status.name,
                status.isFolder ? std::nullopt : std::optional(InputFile{root + whole, status.bytes, open})});
    };
    try {
      client.list(path, visit);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::NotFound) {
        throw;
      }
      return TreeEntries();
    }
    return TreeEntries(std::move(entries));
  };
}

bool findFiles(const FileTree& tree, std::string_view pattern, const IngestContext& context,
               FoundFiles& found) {
  std::vector<std::string> names;
  for (const auto& name : Path(pattern).lexically_normal().relative_path()) {
    if (!name.empty()) {
      names.push_back(name);
    }
  }
  return FileSearch(tree, context, found).descend("/", names);
}

}  // namespace henge
