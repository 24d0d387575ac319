#include "storage/remote/s3_upload.hpp"

#include <array>
#include <sstream>

#include <openssl/evp.h>
#include <pugixml.hpp>

#include "base/log.hpp"
#include "base/text.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxS3Parts = 10'000;
constexpr const char* kIfAbsent = "If-None-Match: *";

/// S3 checks the digest, so what is damaged on the way is not stored.
TransferRequest s3Put(std::string query, std::string_view bytes, std::vector<std::string> headers) {
  std::array<char, EVP_MAX_MD_SIZE> digest{};
  std::size_t size = 0;
  // OpenSSL has no MD5 in FIPS mode.
  if (EVP_Q_digest(nullptr, "MD5", nullptr, bytes.data(), bytes.size(),
                   reinterpret_cast<unsigned char*>(digest.data()), &size) == 1) {
    headers.push_back("Content-MD5: " + toBase64({digest.data(), size}));
  }
  return {.url = std::move(query), .headers = std::move(headers), .method = "PUT", .body = bytes};
}

class MultipartUpload {
 public:
  MultipartUpload(const S3Client& client, const S3Upload& upload)
      : client_(client), upload_(upload), retries_(client.retriesFor(upload.object, "write")) {}

  bool run() {
    id_ = encodeUrlPart(retries_.run([&] { return begin(); }));
    auto stored = attempt([&] {
      const auto parts = sendParts();
      return parts && retries_.run([&] { return complete(*parts); });
    });
    if (!stored.ok() || !stored.value()) {
      abort();
    }
    return stored.value();
  }

 private:
  [[nodiscard]] std::string begin() const {
    // libcurl signs the query as it stands, and S3 does with the equals sign.
    const auto answer = client_.send(
        upload_.object, {.url = "?uploads=", .headers = upload_.metadata, .method = "POST", .body = ""});
    pugi::xml_document document;
    document.load_string(answer->readAll().c_str());
    std::string id = document.child("InitiateMultipartUploadResult").child_value("UploadId");
    if (id.empty()) {
      fail(ErrorKind::Unavailable, "S3 gave the upload no id");
    }
    return id;
  }

  /// Gives the list that completes the upload, or null if S3 has dropped the upload.
  [[nodiscard]] std::optional<std::string> sendParts() const {
    const auto partBytes = std::max(upload_.partBytes, (upload_.bytes.size() / kMaxS3Parts) + 1);
    pugi::xml_document document;
    auto list = document.append_child("CompleteMultipartUpload");
    for (std::size_t at = 0, number = 1; at < upload_.bytes.size(); at += partBytes, ++number) {
      const auto request = s3Put(fmt::format("?partNumber={}&uploadId={}", number, id_),
                                 upload_.bytes.substr(at, partBytes), {});
      const auto answer =
          retries_.run([&] { return client_.send(upload_.object, request, {"NoSuchUpload"}); });
      if (!answer) {
        return std::nullopt;
      }
      auto part = list.append_child("Part");
      part.append_child("PartNumber").text() = std::to_string(number).c_str();
      part.append_child("ETag").text() = answer->header("ETag").c_str();
    }
    std::ostringstream text;
    document.save(text, "", pugi::format_raw);
    return text.str();
  }

  [[nodiscard]] bool complete(const std::string& parts) const {
    // After a conflict S3 wants the whole upload anew. An upload is also gone once it is complete.
    const std::vector<std::string_view> refusals{"PreconditionFailed", "ConditionalRequestConflict",
                                                 "NoSuchUpload"};
    const auto answer = client_.send(
        upload_.object, {.url = "?uploadId=" + id_, .headers = {kIfAbsent}, .method = "POST", .body = parts},
        refusals);
    if (!answer) {
      return false;
    }
    // S3 sends status 200 before it starts, and the outcome in the body.
    pugi::xml_document document;
    const bool isWhole = document.load_string(std::string(trim(answer->readAll())).c_str());
    if (isWhole && document.child("CompleteMultipartUploadResult")) {
      return true;
    }
    const std::string_view code = document.child("Error").child_value("Code");
    if (std::ranges::find(refusals, code) == refusals.end()) {
      fail(ErrorKind::Unavailable, "S3 did not put the parts together: {}",
           code.empty() ? "its answer broke off" : excerpt(code));
    }
    return false;
  }

  /// Tried once only, since the server may be the reason for it.
  void abort() const {
    const auto aborted = attempt([&] {
      return client_.send(upload_.object, {.url = "?uploadId=" + id_, .method = "DELETE"}, {"NoSuchUpload"});
    });
    if (!aborted.ok()) {
      log::warning("The parts of [{}] stay until a lifecycle rule removes them: {}", upload_.object.name(),
                   aborted.error().what());
    }
  }

  const S3Client& client_;
  const S3Upload& upload_;
  Retries retries_;
  /// Percent-encoded.
  std::string id_;
};

}  // namespace

bool uploadIfAbsent(const S3Client& client, const S3Upload& upload) {
  if (upload.bytes.size() >= upload.partBytes) {
    return MultipartUpload(client, upload).run();
  }
  auto request = s3Put("", upload.bytes, upload.metadata);
  request.headers.emplace_back(kIfAbsent);
  return client.retriesFor(upload.object, "write").run([&] {
    return client.send(upload.object, request, {"PreconditionFailed"}) != nullptr;
  });
}

}  // namespace henge
