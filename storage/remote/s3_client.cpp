#include "storage/remote/s3_client.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <pugixml.hpp>
#include <re2/re2.h>

#include "base/text.hpp"

namespace henge {
namespace {

std::string firstSetOf(const std::string& variable, const std::string& other) {
  return environmentValue(variable).value_or(environmentValue(other).value_or(""));
}

/// Where the bucket cannot be part of the host's name, Amazon's own clients put it in the path too.
bool fitsInHost(const std::string& bucket, const Url& endpoint) {
  return RE2::FullMatch(bucket, endpoint.scheme == "https" ? "[a-z0-9-]+" : "[a-z0-9.-]+") &&
         !RE2::FullMatch(endpoint.host, R"([0-9.]+|\[.*)");
}

Url endpointOf(const S3Settings& settings, const std::string& region) {
  auto text = settings.endpoint;
  if (text.empty()) {
    text = fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
  }
  try {
    return parseUrl(text.find("://") == std::string::npos ? settings.scheme + "://" + text : text);
  } catch (const Error& error) {
    fail(ErrorKind::InvalidInput, "The S3 endpoint {}", error.what());
  }
}

ErrorKind errorKindOfS3Answer(long status, std::string_view code) {
  if (code == "ConditionalRequestConflict" || code == "OperationAborted" || code == "RequestTimeout" ||
      code == "BadDigest" || code == "IncompleteBody") {
    return ErrorKind::Unavailable;
  }
  // A missing bucket, or a server that is not S3, must not pass for a missing object.
  return status == 404 && code != "NoSuchKey" ? ErrorKind::InvalidInput : errorKindOfStatus(status);
}

/// Leaves out the rest of the answer, which may repeat the key and the token.
struct S3Refusal {
  long status = 0;
  std::string code{};
  std::string message{};
  /// The bucket's, if the answer tells it.
  std::string region{};
};

/// Null if it is a success.
std::optional<S3Refusal> readS3Refusal(Transfer& answer) {
  if (answer.status() < 300) {
    return std::nullopt;
  }
  pugi::xml_document document;
  document.load_string(answer.readAll().c_str());
  const auto error = document.child("Error");
  S3Refusal refusal{answer.status(), error.child_value("Code"), error.child_value("Message"),
                    answer.header("x-amz-bucket-region")};
  if (refusal.region.empty() && refusal.code == "AuthorizationHeaderMalformed") {
    refusal.region = error.child_value("Region");
  }
  return refusal;
}

void failUnlessExpected(const S3Refusal& refusal, const std::vector<std::string_view>& expected,
                        const S3Settings& settings) {
  const auto& [status, code, message, region] = refusal;
  if (std::ranges::find(expected, code) != expected.end()) {
    return;
  }
  fail(errorKindOfS3Answer(status, code), "S3 answered with status {}{}{}", status,
       code.empty() ? "" : excerpt(fmt::format(", {}: {}", code, message)),
       !settings.key && status == 403
           ? fmt::format(" (no key was sent: set {}, or AWS_ACCESS_KEY_ID)", settings.keySettings)
           : "");
}

struct S3Page {
  std::vector<S3Object> objects{};
  /// Empty on the last page.
  std::string nextToken{};
};

S3Page readS3Page(const std::string& bucket, const std::string& xml) {
  pugi::xml_document document;
  const bool isXml = document.load_string(xml.c_str());
  const auto result = document.child("ListBucketResult");
  S3Page page{.nextToken = result.child_value("NextContinuationToken")};
  if (!isXml || !result || (result.child("IsTruncated").text().as_bool() && page.nextToken.empty())) {
    fail(ErrorKind::InvalidInput, "The answer is not a listing of S3; check the endpoint");
  }
  // XML cannot hold every key. A store that does not encode them when asked does not say that it has.
  const bool isEncoded = std::string_view(result.child_value("EncodingType")) == "url";
  const auto keyOf = [isEncoded](const std::string& text) {
    return isEncoded ? decodeUrlPart(boost::replace_all_copy(text, "+", " ")) : text;
  };
  for (const auto& object : result.children("Contents")) {
    page.objects.push_back({bucket, keyOf(object.child_value("Key")), object.child("Size").text().as_ullong(),
                            object.child_value("ETag")});
  }
  for (const auto& folder : result.children("CommonPrefixes")) {
    page.objects.push_back({bucket, keyOf(folder.child_value("Prefix"))});
  }
  return page;
}

/// Some stores quote an ETag in a header, but not in a listing.
std::string withoutQuotes(std::string tag) {
  std::erase(tag, '"');
  return tag;
}

}  // namespace

S3Settings S3Settings::withEnvironment() const {
  auto settings = *this;
  if (endpoint.empty()) {
    settings.endpoint = firstSetOf("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
  }
  if (region.empty()) {
    settings.region = firstSetOf("AWS_REGION", "AWS_DEFAULT_REGION");
  }
  if (const auto keyId = environmentValue("AWS_ACCESS_KEY_ID"); keyId && !key) {
    settings.key = {*keyId, environmentValue("AWS_SECRET_ACCESS_KEY").value_or("")};
    settings.sessionToken = environmentValue("AWS_SESSION_TOKEN").value_or("");
  }
  return settings;
}

std::string checkedBucket(std::string_view name) {
  if (!RE2::FullMatch(name, "[A-Za-z0-9][A-Za-z0-9._-]*")) {
    fail(ErrorKind::InvalidInput,
         "names no bucket: one has only letters, digits, dots, dashes and underscores");
  }
  return std::string(name);
}

std::string s3UrlOf(const S3Settings& settings, const std::string& region, const S3Object& object) {
  if (!RE2::FullMatch(region, "[A-Za-z0-9_-]+")) {
    fail(ErrorKind::InvalidInput, "[{}] is not the name of a region", excerpt(region));
  }
  const auto endpoint = endpointOf(settings, region);
  const auto base = endpoint.path.ends_with('/') ? endpoint.path : endpoint.path + "/";
  if (settings.usesPathStyle || !fitsInHost(object.bucket, endpoint)) {
    return fmt::format("{}://{}{}{}/{}", endpoint.scheme, endpoint.authority, base, object.bucket,
                       encodeUrlPath(object.key));
  }
  return fmt::format("{}://{}.{}{}{}", endpoint.scheme, object.bucket, endpoint.authority, base,
                     encodeUrlPath(object.key));
}

struct S3Client::Session {
  std::shared_ptr<Connections> connections = std::make_shared<Connections>();
  std::mutex mutex;
  /// The last that S3 pointed to, so that not every request is sent twice.
  std::string region;
};

S3Client::S3Client(S3Settings settings, const WorkContext& work)
    : settings_(std::make_shared<const S3Settings>(std::move(settings))),
      session_(std::make_shared<Session>()),
      work_(work) {
  session_->region = settings_->region.empty() ? "us-east-1" : settings_->region;
}

Retries S3Client::retriesFor(const S3Object& object, const char* action) const {
  return {object.name(), settings_->patience, work_, action};
}

S3Object S3Client::describe(S3Object object) const {
  const auto answer = retriesFor(object).run([&] {
    auto head = attempt([&] { return send(object, {.url = "", .wantsBody = false}); });
    // Only the answer to a GET has room for a reason.
    return head.ok() || head.error().kind() == ErrorKind::Unavailable ? std::move(head.value())
                                                                      : send(object, {""});
  });
  object.bytes = answer->bodyBytes().value_or(0);
  object.version = answer->header("ETag");
  return object;
}

void S3Client::list(const S3Object& prefix, Depth depth, const std::function<void(S3Object)>& visit) const {
  const auto retries = retriesFor(prefix);
  const auto limit = settings_->keysPerPage == 0 ? "" : fmt::format("max-keys={}&", settings_->keysPerPage);
  S3Page page;
  do {
    // libcurl signs the query as it stands, so it must be in order and encoded.
    const auto query =
        fmt::format("?{}{}encoding-type=url&list-type=2&{}prefix={}",
                    page.nextToken.empty() ? "" : "continuation-token=" + encodeUrlPart(page.nextToken) + "&",
                    depth == Depth::OneLevel ? "delimiter=%2F&" : "", limit, encodeUrlPart(prefix.key));
    page =
        retries.run([&] { return readS3Page(prefix.bucket, send({prefix.bucket, ""}, {query})->readAll()); });
    for (auto& object : page.objects) {
      visit(std::move(object));
    }
  } while (!page.nextToken.empty());
}

std::unique_ptr<ByteStream> S3Client::read(const S3Object& object) const {
  const auto start = [client = *this, object](std::uint64_t offset) {
    auto download = downloadByHttp(client.send(object, {.url = "", .offset = offset}));
    download.version = withoutQuotes(download.version);
    return download;
  };
  return resumingStream(retriesFor(object), start, withoutQuotes(object.version));
}

std::unique_ptr<Transfer> S3Client::send(const S3Object& object, const TransferRequest& request,
                                         const std::vector<std::string_view>& expected) const {
  const auto region = [&] {
    const std::scoped_lock lock(session_->mutex);
    return session_->region;
  }();
  auto answer = sendTo(region, object, request);
  auto refusal = readS3Refusal(*answer);
  if (const auto home = refusal ? refusal->region : ""; !home.empty() && home != region) {
    answer = sendTo(home, object, request);
    refusal = readS3Refusal(*answer);
    const std::scoped_lock lock(session_->mutex);
    session_->region = home;
  }
  if (refusal) {
    failUnlessExpected(*refusal, expected, *settings_);
    return nullptr;
  }
  return answer;
}

std::unique_ptr<Transfer> S3Client::sendTo(const std::string& region, const S3Object& object,
                                           TransferRequest request) const {
  request.url.insert(0, s3UrlOf(*settings_, region, object));
  request.followsRedirects = false;
  request.connections = session_->connections;
  request.login = settings_->key;
  request.s3Region = region;
  request.proxy = settings_->proxy;
  request.proxyLogin = settings_->proxyLogin;
  if (settings_->key) {
    request.headers.emplace_back("x-amz-content-sha256: UNSIGNED-PAYLOAD");
  }
  if (!settings_->sessionToken.empty()) {
    request.headers.push_back("x-amz-security-token: " + settings_->sessionToken);
  }
  return std::make_unique<Transfer>(request, settings_->patience.timeout, work_);
}

}  // namespace henge
