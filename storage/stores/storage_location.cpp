#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "base/text.hpp"
#include "storage/deep_storage_options.hpp"
#include "storage/remote/s3_client.hpp"

namespace henge {
namespace {

std::vector<std::string> splitAt(const std::string& text, const char* separator) {
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of(separator));
  return parts;
}

std::string checkedStoragePath(const std::string& text) {
  auto path = boost::trim_copy_if(text, boost::is_any_of("/"));
  for (const auto& name : splitAt(path, "/")) {
    if ((name.empty() && !path.empty()) || name == "." || name == "..") {
      fail(ErrorKind::InvalidInput, "has a path with an empty name, a . or a ..");
    }
  }
  return path;
}

std::vector<std::string> nameNodeUrls(const std::string& hosts, bool usesTls) {
  auto urls = splitAt(hosts, ",");
  for (auto& text : urls) {
    const auto url = parseUrl(fmt::format("{}://{}/", usesTls ? "https" : "http", text));
    const auto* const usualPort = usesTls ? ":9871" : ":9870";
    text = url.scheme + "://" + url.authority + (url.authority == url.host ? usualPort : "");
  }
  return urls;
}

StorageLocation parseRemoteLocation(const std::string& scheme, const std::string& rest) {
  const auto slash = std::min(rest.find('/'), rest.size());
  const auto hosts = rest.substr(0, slash);
  StorageLocation location{.path = checkedStoragePath(rest.substr(slash)), .root = scheme + "://" + hosts};
  if (scheme == "s3") {
    location.kind = StorageLocation::Kind::S3;
    location.hosts = {checkedBucket(hosts)};
  } else if (scheme == "webhdfs" || scheme == "swebhdfs") {
    location.kind = StorageLocation::Kind::Hdfs;
    location.hosts = nameNodeUrls(hosts, scheme == "swebhdfs");
  } else {
    fail(ErrorKind::InvalidInput,
         "is not a folder, s3://BUCKET/PREFIX, webhdfs://HOST:PORT/PATH or swebhdfs://HOST:PORT/PATH");
  }
  return location;
}

}  // namespace

StorageLocation parseStorageLocation(const std::string& text) {
  const auto mark = text.find("://");
  if (mark == std::string::npos) {
    return {.root = text};
  }
  if (text.find_first_of("@?#") != std::string::npos) {
    fail(ErrorKind::InvalidInput,
         "A location takes no user, password or query; use --s3-access-key-id or --hdfs-user");
  }
  try {
    return parseRemoteLocation(lowerCase(text.substr(0, mark)), text.substr(mark + 3));
  } catch (const Error& error) {
    fail(ErrorKind::InvalidInput, "[{}] {}", excerpt(text), error.what());
  }
}

}  // namespace henge
