// Paths as Hadoop takes them: the hdfs source, and the inputSpec of index_hadoop.
#include <re2/re2.h>

#include "ingest/source/kinds/file_tree.hpp"
#include "ingest/source/kinds/glob.hpp"
#include "ingest/source/kinds/kinds.hpp"

namespace henge {
namespace {

enum class HadoopStore : std::uint8_t { Local, Hdfs, WebHdfs, SecureWebHdfs, S3 };

struct HadoopPath {
  HadoopStore store;
  /// A host with or without its port, or a bucket. May be empty.
  std::string authority;
  std::string pattern;
};

/// One item of the list, with its braces expanded.
struct HadoopGlob {
  std::string text;
  std::vector<HadoopPath> paths{};
};

struct HadoopInput {
  std::vector<HadoopGlob> globs{};
  /// The HTTP address for each authority of hdfs:// paths.
  std::map<std::string, std::string> nameNodes{};
  std::optional<std::string> user{};
  Patience patience{};
};

HadoopPath parseHadoopPath(const std::string& text, HadoopStore unnamedStore) {
  static const std::map<std::string, HadoopStore> kStores{
      {"file", HadoopStore::Local},      {"hdfs", HadoopStore::Hdfs},
      {"webhdfs", HadoopStore::WebHdfs}, {"swebhdfs", HadoopStore::SecureWebHdfs},
      {"s3", HadoopStore::S3},           {"s3a", HadoopStore::S3},
      {"s3n", HadoopStore::S3}};
  static const RE2 kUrl("([A-Za-z][A-Za-z0-9]*):(?://([^/]*))?(/.*)?");
  static const RE2 kOwnHost("(localhost)?");
  static const RE2 kAnyHost(R"([\w.:\[\]-]*)");
  HadoopPath path{unnamedStore, "", text};
  if (std::string scheme; RE2::FullMatch(text, kUrl, &scheme, &path.authority, &path.pattern)) {
    const auto store = kStores.find(lowerCase(scheme));
    if (store == kStores.end()) {
      fail(ErrorKind::InvalidInput, "[{}://] is not supported; use file, hdfs, webhdfs, swebhdfs or s3a",
           scheme);
    }
    path.store = store->second;
  } else if (unnamedStore != HadoopStore::Local && !text.starts_with('/')) {
    fail(ErrorKind::InvalidInput, "[{}] must begin with hdfs:// or a slash", excerpt(text));
  }
  if (path.store == HadoopStore::S3) {
    checkedBucket(path.authority);
  } else if (!RE2::FullMatch(path.authority, path.store == HadoopStore::Local ? kOwnHost : kAnyHost)) {
    fail(ErrorKind::InvalidInput, "has a host that is not valid; a local path begins with file:///");
  }
  return path;
}

std::string placeOf(const HadoopPath& path) {
  constexpr std::array kSchemes{"", "hdfs://", "webhdfs://", "swebhdfs://", "s3://"};
  auto place = kSchemes.at(static_cast<std::size_t>(path.store)) +
               (path.store == HadoopStore::Local ? "" : path.authority) + path.pattern;
  // A glob's escapes could spell a way up.
  std::erase(place, '\\');
  return place;
}

std::vector<HadoopGlob> parseHadoopGlobs(const std::string& list, HadoopStore unnamedStore) {
  std::vector<HadoopGlob> globs;
  for (const auto& item : splitGlobs(list)) {
    HadoopGlob glob{std::string(trim(item))};
    if (glob.text.empty()) {
      continue;
    }
    for (const auto& text : BraceExpander().expand(glob.text)) {
      glob.paths.push_back(parseHadoopPath(text, unnamedStore));
      [[maybe_unused]] const Glob checked(glob.paths.back().pattern);
      noteReach({Reach::Kind::Place, placeOf(glob.paths.back())});
    }
    globs.push_back(std::move(glob));
  }
  return globs;
}

/// Of all paths before any is read, which takes far longer.
void checkExpansions(const std::vector<JsonField>& lists) {
  BraceExpander braces;
  for (const auto& list : lists) {
    std::ignore = list.parsed([&](const std::string& text) {
      for (const auto& item : splitGlobs(text)) {
        braces.expand(std::string(trim(item)));
      }
      return true;
    });
  }
}

std::vector<HadoopGlob> readHadoopGlobs(const JsonField& paths, HadoopStore unnamedStore) {
  std::vector<HadoopGlob> globs;
  const auto lists = paths.isArray() ? paths.items() : std::vector{paths};
  checkExpansions(lists);
  for (const auto& list : lists) {
    std::ranges::move(
        list.parsed([&](const std::string& text) { return parseHadoopGlobs(text, unnamedStore); }),
        std::back_inserter(globs));
  }
  if (globs.empty()) {
    paths.reject("needs at least one path");
  }
  return globs;
}

std::string parseNameNodeUrl(const std::string& text) {
  const auto url = parseUrl(text);
  if (url.scheme != "http" && url.scheme != "https") {
    fail(ErrorKind::InvalidInput, "must begin with http:// or https://");
  }
  const auto shown = url.shown();
  return shown.substr(0, shown.find_last_not_of('/') + 1);
}

/// Those of the spec come before those of the environment, which are written "name=URL,name=URL".
std::map<std::string, std::string> withEnvironmentNameNodes(std::map<std::string, std::string> nameNodes) {
  const auto list = environmentValue("HENGE_NAME_NODES");
  for (const auto& pair : list ? splitGlobs(*list) : std::vector<std::string>()) {
    const auto sign = pair.find('=');
    auto url = attempt([&] { return parseNameNodeUrl(std::string(trim(pair.substr(sign + 1)))); });
    if (sign == std::string::npos || !url.ok()) {
      fail(ErrorKind::InvalidInput,
           "HENGE_NAME_NODES takes NAME=http://HOST:PORT, with commas between several");
    }
    nameNodes.emplace(trim(pair.substr(0, sign)), url.value());
  }
  return nameNodes;
}

/// The port of an hdfs:// path is for RPC, and says nothing of the one for HTTP.
std::string nameNodeUrlOf(const HadoopPath& path, const HadoopInput& input) {
  std::string host;
  std::string port;
  RE2::FullMatch(path.authority, R"((.*?)(:\d+)?)", &host, &port);
  if (path.store != HadoopStore::Hdfs && !port.empty()) {
    return (path.store == HadoopStore::WebHdfs ? "http://" : "https://") + path.authority;
  }
  const auto nameNodes = withEnvironmentNameNodes(input.nameNodes);
  for (const auto& name : {path.authority, host.empty() ? "default" : host}) {
    if (const auto named = nameNodes.find(name); named != nameNodes.end()) {
      return named->second;
    }
  }
  if (host.empty()) {
    fail(ErrorKind::InvalidInput,
         "[{}] names no name node; write hdfs://HOST/..., or set [default] in nameNodes or HENGE_NAME_NODES",
         excerpt(path.pattern));
  }
  return path.store == HadoopStore::SecureWebHdfs ? "https://" + host + ":9871" : "http://" + host + ":9870";
}

bool findHadoopFiles(const HadoopPath& path, const HadoopInput& input, const IngestContext& context,
                     FoundFiles& found) {
  if (path.store == HadoopStore::Local) {
    return findFiles(localTree(context.work), (std::filesystem::current_path() / path.pattern).string(),
                     context, found);
  }
  if (path.store == HadoopStore::S3) {
    const S3Client client(S3Settings{.patience = input.patience}.withEnvironment(), context.work);
    return findFiles(s3Tree(client, path.authority), path.pattern, context, found);
  }
  const WebHdfsSettings settings{nameNodeUrlOf(path, input), "hdfs://" + path.authority,
                                 input.user.value_or(environmentValue("HADOOP_USER_NAME").value_or("")),
                                 input.patience};
  return findFiles(hdfsTree(settings, context.work), path.pattern, context, found);
}

std::vector<InputFile> listHadoopFiles(const HadoopInput& input, const IngestContext& context) {
  FoundFiles found;
  for (const auto& glob : input.globs) {
    bool matched = false;
    for (const auto& path : glob.paths) {
      matched = findHadoopFiles(path, input, context, found) || matched;
    }
    if (!matched) {
      fail(ErrorKind::InvalidInput, "Nothing is at the path [{}]", excerpt(glob.text));
    }
  }
  if (found.empty()) {
    fail(ErrorKind::InvalidInput,
         "[{}] has no file to read; empty files, names that start with a dot or an underscore, and the "
         "folders in a folder are left out",
         excerpt(input.globs.front().text));
  }
  std::vector<InputFile> files;
  for (auto& [name, file] : found) {
    files.push_back(std::move(file));
  }
  return files;
}

}  // namespace

InputSource readHdfsSource(const JsonField& field) {
  HadoopInput input{.globs = readHadoopGlobs(field["paths"], HadoopStore::Hdfs),
                    .patience = readPatience(field)};
  for (const auto& name : field["nameNodes"].keys()) {
    input.nameNodes.emplace(name, field["nameNodes"][name].parsed(parseNameNodeUrl));
    noteReach({Reach::Kind::Place, input.nameNodes.at(name)});
  }
  if (field["user"].present()) {
    noteReach({Reach::Kind::Machine, "a Hadoop user"});
    input.user = field["user"].text();
  }
  return std::bind_front(listHadoopFiles, std::move(input));
}

InputSource hadoopPathsSource(const JsonField& paths) {
  return std::bind_front(listHadoopFiles, HadoopInput{readHadoopGlobs(paths, HadoopStore::Local)});
}

}  // namespace henge
