#include "storage/stores/s3_storage.hpp"

#include "base/entropy.hpp"
#include "storage/remote/s3_upload.hpp"

namespace henge {
namespace {

constexpr const char* kWriterHeader = "x-amz-meta-henge-writer";
/// An upload is refused though its key is free only if a rival's came to nothing, or was deleted at once.
constexpr int kMaxUploadRounds = 3;

}  // namespace

bool S3Storage::createFile(const std::string& key, std::string_view bytes) {
  const auto object = objectOf(key);
  const auto token = randomName();
  const S3Upload upload{object, bytes, {fmt::format("{}: {}", kWriterHeader, token)}, partBytes_};
  for (int round = 0; round < kMaxUploadRounds; ++round) {
    if (uploadIfAbsent(client_, upload)) {
      return true;
    }
    if (const auto writer = writerOf(object)) {
      return *writer == token;
    }
  }
  fail(ErrorKind::Unavailable, "Cannot write [{}]: S3 refuses it, yet has no such object", object.name());
}

std::optional<std::string> S3Storage::writerOf(const S3Object& object) const {
  return client_.retriesFor(object).run([&] {
    // The answer to a HEAD would not tell a missing object from a missing bucket. The body is left unread.
    const auto answer = client_.send(object, {""}, {"NoSuchKey"});
    return answer ? std::optional(answer->header(kWriterHeader)) : std::nullopt;
  });
}

std::unique_ptr<ByteStream> S3Storage::openFile(const std::string& key) {
  return client_.read(objectOf(key));
}

std::vector<std::string> S3Storage::namesIn(const std::string& folder) {
  const auto prefix = prefixOf(folder);
  std::vector<std::string> names;
  client_.list(prefix, S3Client::Depth::OneLevel, [&](const S3Object& object) {
    const auto rest = object.key.substr(prefix.key.size());
    // Consoles mark a folder with an object of its own name.
    if (auto name = rest.substr(0, rest.find('/')); !name.empty()) {
      names.push_back(std::move(name));
    }
  });
  return names;
}

void S3Storage::removeFile(const std::string& key) {
  removeObject(objectOf(key));
}

void S3Storage::clearFolder(const std::string& folder, const std::set<std::string>& kept) {
  const auto rootSize = prefixOf("").key.size();
  client_.list(prefixOf(folder), S3Client::Depth::All, [&](const S3Object& object) {
    if (!kept.contains(object.key.substr(rootSize))) {
      removeObject(object);
    }
  });
}

void S3Storage::removeObject(const S3Object& object) const {
  client_.retriesFor(object, "delete").run([&] {
    std::ignore = client_.send(object, {.url = "", .method = "DELETE"}, {"NoSuchKey"});
  });
}

S3Object S3Storage::objectOf(const std::string& key) const {
  return {place().hosts.front(), place().pathOf(key)};
}

S3Object S3Storage::prefixOf(const std::string& folder) const {
  auto prefix = objectOf(folder);
  prefix.key += prefix.key.empty() ? "" : "/";
  return prefix;
}

}  // namespace henge
