// Objects of S3, named one by one or by their prefixes.
#include "ingest/source/kinds/glob.hpp"
#include "ingest/source/kinds/kinds.hpp"

namespace henge {
namespace {

struct S3Input {
  S3Settings settings{};
  Secret accessKey{};
  Secret secretKey{};
  Secret sessionToken{};
  std::vector<S3Object> objects{};
  std::vector<S3Object> prefixes{};
  std::optional<Glob> glob{};
};

S3Object parseS3Uri(std::string_view uri) {
  constexpr std::string_view kScheme = "s3://";
  if (!lowerCase(uri).starts_with(kScheme)) {
    fail(ErrorKind::InvalidInput, "must be of the form s3://bucket/key");
  }
  uri.remove_prefix(kScheme.size());
  const auto bucket = uri.substr(0, uri.find('/'));
  return {checkedBucket(bucket), decodeUrlPart(uri.substr(std::min(uri.size(), bucket.size() + 1)))};
}

/// Without a key, a read would fetch the bucket's listing.
S3Object requireKey(const JsonField& field, S3Object object) {
  if (object.key.empty() || object.key.ends_with('/')) {
    field.reject("names a folder; give it under prefixes");
  }
  return object;
}

void readS3Locations(const JsonField& field, S3Input& input) {
  const auto uris = field["uris"].items();
  const auto objects = field["objects"].items();
  const auto prefixes = field["prefixes"].items();
  if (std::ranges::count(std::array{uris.empty(), objects.empty(), prefixes.empty()}, false) != 1) {
    field.reject("needs exactly one of uris, prefixes and objects");
  }
  for (const auto& uri : uris) {
    input.objects.push_back(requireKey(uri, uri.parsed(parseS3Uri)));
  }
  for (const auto& object : objects) {
    const auto path = object["path"].text();
    input.objects.push_back(requireKey(
        object, {object["bucket"].parsed(checkedBucket), path.substr(path.starts_with('/') ? 1 : 0)}));
  }
  for (const auto& prefix : prefixes) {
    input.prefixes.push_back(prefix.parsed(parseS3Uri));
  }
  if (field["filter"].present()) {
    field["filter"].reject("is not supported; use objectGlob");
  }
  if (!trim(field["objectGlob"].textOr("")).empty()) {
    input.glob = field["objectGlob"].parsed([](const std::string& pattern) { return Glob(pattern); });
  }
}

void readS3Keys(const JsonField& properties, S3Input& input) {
  properties["assumeRoleArn"].refuseIfSet();
  properties["assumeRoleExternalId"].refuseIfSet();
  input.sessionToken = readSecret(properties["sessionToken"]);
  if (input.sessionToken || properties["accessKeyId"].present() || properties["secretAccessKey"].present()) {
    input.accessKey = readSecret(properties["accessKeyId"].required());
    input.secretKey = readSecret(properties["secretAccessKey"].required());
  }
}

S3Settings readS3Settings(const JsonField& field) {
  static const Choices<std::string> kSchemes{{"http", "http"}, {"https", "https"}};
  S3Settings settings{.endpoint = field["endpointConfig"]["url"].textOr(""),
                      .scheme = field["clientConfig"]["protocol"].chooseOr<std::string>(kSchemes, "https"),
                      .region = field["endpointConfig"]["signingRegion"].textOr(""),
                      .usesPathStyle = field["clientConfig"]["enablePathStyleAccess"].flagOr(false),
                      .patience = readPatience(field)};
  if (const auto proxy = field["proxyConfig"]; !proxy["host"].textOr("").empty()) {
    const auto port = proxy["port"].integerOr(-1, -1);
    settings.proxy = fmt::format("{}:{}", proxy["host"].text(), port < 0 ? 80 : port);
    if (proxy["username"].present()) {
      settings.proxyLogin = {proxy["username"].text(), proxy["password"].textOr("")};
    }
  }
  return settings;
}

void noteS3Reach(const S3Input& input) {
  const auto& settings = input.settings;
  if (!settings.proxy.empty()) {
    noteReach({Reach::Kind::Machine, "a proxy"});
  }
  // The region is a part of AWS's host names.
  if (settings.region.find_first_of("./:@?#\\") != std::string::npos) {
    noteReach({Reach::Kind::Machine, "such a signingRegion"});
  }
  if (!settings.endpoint.empty()) {
    const bool hasScheme = settings.endpoint.find("://") != std::string::npos;
    noteReach({Reach::Kind::Place,
               parseUrl((hasScheme ? "" : settings.scheme + "://") + settings.endpoint).shown()});
  }
  for (const auto& object : input.objects) {
    noteReach({Reach::Kind::Place, object.name()});
  }
  for (const auto& prefix : input.prefixes) {
    noteReach({Reach::Kind::Place, prefix.name() + '*'});
  }
}

S3Settings withSecrets(const S3Input& input) {
  auto settings = input.settings;
  if (input.accessKey) {
    settings.key = {input.accessKey(), input.secretKey()};
    settings.sessionToken = input.sessionToken ? input.sessionToken() : "";
  }
  return settings.withEnvironment();
}

std::vector<InputFile> listS3Files(const S3Input& input, const WorkContext& work) {
  const S3Client client(withSecrets(input), work);
  std::vector<InputFile> files;
  std::set<std::string> seen;
  const auto isWanted = [&](const S3Object& object) {
    checkFileCount(files.size());
    return (!input.glob || input.glob->matches(object.key)) && seen.insert(object.name()).second;
  };
  for (const auto& object : input.objects) {
    if (isWanted(object)) {
      files.push_back(s3File(client, client.describe(object)));
    }
  }
  for (const auto& prefix : input.prefixes) {
    client.list(prefix, S3Client::Depth::All, [&](S3Object object) {
      if (object.bytes > 0 && isWanted(object)) {
        files.push_back(s3File(client, std::move(object)));
      }
    });
  }
  if (files.empty()) {
    fail(ErrorKind::InvalidInput, "No object to read was found at [{}]{}",
         (input.prefixes.empty() ? input.objects : input.prefixes).front().name(),
         input.glob ? "; objectGlob must match the whole key, and only ** matches a slash" : "");
  }
  return files;
}

}  // namespace

InputFile s3File(const S3Client& client, S3Object object) {
  InputFile file{object.name(), object.bytes, {}};
  file.open = [client, object = std::move(object)] { return client.read(object); };
  return file;
}

InputSource readS3Source(const JsonField& field) {
  S3Input input{readS3Settings(field)};
  readS3Locations(field, input);
  readS3Keys(field["properties"], input);
  noteS3Reach(input);
  return [input](const IngestContext& context) { return listS3Files(input, context.work); };
}

}  // namespace henge
