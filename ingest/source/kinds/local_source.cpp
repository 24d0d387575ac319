// Files on the disk of the node that reads.
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "ingest/source/kinds/kinds.hpp"

namespace henge {
namespace {

[[noreturn]] void failToRead(const Path& path, std::string_view reason) {
  fail(ErrorKind::InvalidInput, "Cannot read [{}]: {}", path.string(), reason);
}

class LocalStream final : public ByteStream {
 public:
  LocalStream(Path path, const WorkContext& work)
      : path_(std::move(path)), work_(work), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) {
      failToRead(path_, std::generic_category().message(errno));
    }
  }
  LocalStream(const LocalStream&) = delete;
  LocalStream& operator=(const LocalStream&) = delete;
  ~LocalStream() override { close(descriptor_); }

  std::size_t read(std::span<char> buffer) override {
    work_.throwIfStopped();
    std::size_t filled = 0;
    while (filled < buffer.size()) {
      const auto count = TEMP_FAILURE_RETRY(::read(descriptor_, &buffer[filled], buffer.size() - filled));
      if (count < 0) {
        failToRead(path_, std::generic_category().message(errno));
      }
      if (count == 0) {
        break;
      }
      filled += count;
    }
    return filled;
  }

 private:
  Path path_;
  WorkContext work_;
  int descriptor_;
};

struct LocalInput {
  /// Searched with its subfolders for names that match `pattern`.
  std::optional<Path> folder{};
  std::string pattern{};
  std::vector<Path> files{};
};

/// Druid's filters have only * and ?, so a bracket stands for itself.
std::string withLiteralBrackets(std::string_view pattern) {
  std::string escaped;
  for (const char letter : pattern) {
    escaped.append(letter == '[' || letter == '\\' ? 1 : 0, '\\').push_back(letter);
  }
  return escaped;
}

std::set<Path> filesUnder(const Path& folder, std::string_view filter, const WorkContext& work) {
  const auto pattern = withLiteralBrackets(filter);
  std::set<Path> files;
  try {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      work.throwIfStopped();
      // A link that leads nowhere stands for a file that is missing, which must not pass in silence.
      if (fnmatch(pattern.c_str(), entry.path().filename().c_str(), 0) == 0 &&
          (entry.is_regular_file() || !entry.exists())) {
        files.insert(std::filesystem::absolute(entry.path()).lexically_normal());
        checkFileCount(files.size());
      }
    }
  } catch (const std::filesystem::filesystem_error& problem) {
    fail(ErrorKind::InvalidInput, "Cannot read baseDir [{}]: {}", folder.string(), problem.code().message());
  }
  return files;
}

std::vector<InputFile> listLocalFiles(const LocalInput& input, const WorkContext& work) {
  auto paths = input.folder ? filesUnder(*input.folder, input.pattern, work) : std::set<Path>();
  for (const auto& file : input.files) {
    paths.insert(std::filesystem::absolute(file).lexically_normal());
  }
  if (paths.empty()) {
    fail(ErrorKind::InvalidInput, "No file under baseDir [{}] matches the filter [{}]",
         input.folder->string(), input.pattern);
  }
  std::vector<InputFile> files;
  files.reserve(paths.size());
  for (const auto& path : paths) {
    files.push_back(localFile(path, work));
  }
  return files;
}

Path readLocalPath(const JsonField& field) {
  const auto text = field.text();
  if (text.empty() || text.find('\0') != std::string::npos) {
    field.reject("is not a path");
  }
  noteReach({Reach::Kind::Place, text});
  return text;
}

}  // namespace

InputFile localFile(const Path& path, const WorkContext& work) {
  if (std::error_code problem; !std::filesystem::is_regular_file(path, problem)) {
    failToRead(path, problem ? problem.message() : "it is no file");
  }
  return {path, std::filesystem::file_size(path),
          [name = path.string(), work] { return std::make_unique<LocalStream>(name, work); }};
}

InputSource readLocalSource(const JsonField& field) {
  LocalInput input;
  if (field["baseDir"].present()) {
    input.folder = readLocalPath(field["baseDir"]);
    input.pattern = field["filter"].text();
  }
  for (const auto& file : field["files"].items()) {
    input.files.push_back(readLocalPath(file));
  }
  if (!input.folder && input.files.empty()) {
    field.reject("needs baseDir and filter, or files");
  }
  return [input](const IngestContext& context) { return listLocalFiles(input, context.work); };
}

}  // namespace henge
