#include "ingest/source/input_source.hpp"

#include <fstream>
#include <sstream>

#include <fnmatch.h>

namespace henge {
namespace {

class StandardStream final : public ByteStream {
 public:
  explicit StandardStream(std::unique_ptr<std::istream> stream) : stream_(std::move(stream)) {}

  std::size_t read(std::span<char> buffer) override {
    return static_cast<std::size_t>(stream_->read(buffer.data(), std::ssize(buffer)).gcount());
  }

 private:
  std::unique_ptr<std::istream> stream_;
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

std::vector<Path> listFiles(const LocalInput& input) {
  std::set<Path> files;
  std::error_code problem;
  if (input.folder) {
    const auto pattern = withLiteralBrackets(input.pattern);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(*input.folder, problem)) {
      if (entry.is_regular_file() && fnmatch(pattern.c_str(), entry.path().filename().c_str(), 0) == 0) {
        files.insert(std::filesystem::absolute(entry.path()).lexically_normal());
      }
    }
    if (problem) {
      fail(ErrorKind::InvalidInput, "Cannot read baseDir [{}]: {}", input.folder->string(),
           problem.message());
    }
    if (files.empty() && input.files.empty()) {
      fail(ErrorKind::InvalidInput, "No file under baseDir [{}] matches the filter [{}]",
           input.folder->string(), input.pattern);
    }
  }
  for (const auto& file : input.files) {
    if (!std::filesystem::is_regular_file(file, problem)) {
      fail(ErrorKind::InvalidInput, "Cannot read [{}]: {}", file.string(),
           problem ? problem.message() : "it is no file");
    }
    files.insert(std::filesystem::absolute(file).lexically_normal());
  }
  return {files.begin(), files.end()};
}

InputSource readLocalInput(const JsonField& field) {
  LocalInput input;
  if (field["baseDir"].present()) {
    input.folder = field["baseDir"].text();
    input.pattern = field["filter"].text();
  }
  for (const auto& file : field["files"].texts()) {
    input.files.emplace_back(file);
  }
  if (!input.folder && input.files.empty()) {
    field.reject("needs baseDir and filter, or files");
  }
  return [input](const IngestContext&) {
    std::vector<InputFile> files;
    for (const auto& path : listFiles(input)) {
      files.push_back({path, std::filesystem::file_size(path), [path] {
                         auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
                         file->exceptions(std::ios::failbit);
                         file->exceptions(std::ios::badbit);
                         return std::make_unique<StandardStream>(std::move(file));
                       }});
    }
    return files;
  };
}

}  // namespace

InputSource inlineSource(std::string data) {
  return [data = std::move(data)](const IngestContext&) {
    return std::vector<InputFile>{
        {"inline data", data.size(),
         [data] { return std::make_unique<StandardStream>(std::make_unique<std::istringstream>(data)); }}};
  };
}

InputSource hadoopPathsSource(const JsonField& paths) {
  paths.reject("is not supported");
}

InputSource readInputSource(const JsonField& field) {
  static const Choices<InputSource (*)(const JsonField&)> kSources{
      {"local", readLocalInput},
      {"inline", [](const JsonField& source) { return inlineSource(source["data"].text()); }}};
  field["systemFields"].refuseIfSet();
  return field.required()["type"].choose(kSources)(field);
}

}  // namespace henge
