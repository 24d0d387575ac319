// Requests to S3, or to a store that speaks its protocol. Thread-safe.
#pragma once

#include "storage/remote/retrying.hpp"
#include "storage/remote/url.hpp"

namespace henge {

struct S3Settings {
  /// With or without a scheme. Empty for Amazon's own.
  std::string endpoint{};
  /// For an endpoint that names none.
  std::string scheme = "https";
  std::string region{};
  /// An access key and its secret. Without one, requests are anonymous.
  std::optional<Login> key{};
  std::string sessionToken{};
  bool usesPathStyle = false;
  std::string proxy{};
  std::optional<Login> proxyLogin{};
  Patience patience{};
  /// How many keys to ask for at once. Zero leaves it to the server.
  std::uint32_t keysPerPage = 0;
  /// Where the user can give a key, for messages.
  std::string keySettings = "properties.accessKeyId and secretAccessKey";

  /// Takes what is not set from the AWS_ variables. Nothing else is consulted.
  [[nodiscard]] S3Settings withEnvironment() const;
};

struct S3Object {
  std::string bucket;
  std::string key;
  std::uint64_t bytes = 0;
  /// Its ETag, where that is known.
  std::string version{};

  [[nodiscard]] std::string name() const { return "s3://" + bucket + "/" + key; }
};

/// Throws InvalidInput for a name that could not stand in a URL.
std::string checkedBucket(std::string_view name);

/// The URL of a key, or of the bucket if that is empty. `region` is not empty.
std::string s3UrlOf(const S3Settings& settings, const std::string& region, const S3Object& object);

class S3Client {
 public:
  enum class Depth : std::uint8_t {
    All,
    OneLevel,  ///< Gives each folder as a key that ends in a slash.
  };

  S3Client(S3Settings settings, const WorkContext& work);

  /// Fills in the size and the version. Throws NotFound.
  [[nodiscard]] S3Object describe(S3Object object) const;

  /// Visits the objects whose keys start with that of `prefix`.
  void list(const S3Object& prefix, Depth depth, const std::function<void(S3Object)>& visit) const;

  /// Connects at the first read. The stream may outlive the client.
  [[nodiscard]] std::unique_ptr<ByteStream> read(const S3Object& object) const;

  /// One try. `request.url` is only what follows the object's URL. Gives null for the error codes that are
  /// `expected`, and throws for other failures.
  [[nodiscard]] std::unique_ptr<Transfer> send(const S3Object& object, const TransferRequest& request,
                                               const std::vector<std::string_view>& expected = {}) const;
  [[nodiscard]] Retries retriesFor(const S3Object& object, const char* action = "read") const;

 private:
  struct Session;

  [[nodiscard]] std::unique_ptr<Transfer> sendTo(const std::string& region, const S3Object& object,
                                                 TransferRequest request) const;

  std::shared_ptr<const S3Settings> settings_;
  std::shared_ptr<Session> session_;
  WorkContext work_;
};

}  // namespace henge
