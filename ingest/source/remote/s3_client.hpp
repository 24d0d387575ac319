// Lists and reads objects of S3, or of a store that speaks its protocol. Thread-safe.
#pragma once

#include "ingest/source/remote/retrying.hpp"
#include "ingest/source/remote/url.hpp"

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

  S3Client(S3Settings settings, const WorkContext& work)
      : settings_(std::make_shared<const S3Settings>(std::move(settings))), work_(work) {}

  /// Fills in the size and the version. Throws NotFound.
  [[nodiscard]] S3Object describe(S3Object object) const;

  /// Visits the objects whose keys start with that of `prefix`.
  void list(const S3Object& prefix, Depth depth, const std::function<void(S3Object)>& visit) const;

  /// Connects at the first read. The stream may outlive the client.
  [[nodiscard]] std::unique_ptr<ByteStream> read(const S3Object& object) const;

 private:
  /// `request.url` is only what follows the object's URL. Throws unless the answer is a success.
  [[nodiscard]] std::unique_ptr<Transfer> send(const S3Object& object, const TransferRequest& request) const;
  [[nodiscard]] std::unique_ptr<Transfer> sendTo(const std::string& region, const S3Object& object,
                                                 TransferRequest request) const;

  std::shared_ptr<const S3Settings> settings_;
  WorkContext work_;
};

}  // namespace henge
