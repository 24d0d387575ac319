#include "apps/http/edge/certificate.hpp"

#include <sys/stat.h>

#include "base/error.hpp"
#include "base/log.hpp"

namespace henge::http {
namespace {

/// Differs once the file is written, replaced, or given other permissions.
std::string versionOf(const std::string& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) {
    return "absent;";
  }
  return fmt::format("{} {} {}.{};", facts.st_ino, facts.st_size, facts.st_ctim.tv_sec,
                     facts.st_ctim.tv_nsec);
}

std::string versionsOf(const EdgeOptions& options) {
  return versionOf(options.certificateFile) + versionOf(options.keyFile);
}

using PemFile = std::unique_ptr<BIO, decltype(&BIO_free)>;

PemFile openPemFile(std::string_view flag, const std::string& path) {
  PemFile file(BIO_new_file(path.c_str(), "r"), BIO_free);
  if (!file) {
    const auto cause = std::generic_category().message(ERR_GET_REASON(ERR_get_error()));
    fail(ErrorKind::InvalidInput, "Cannot read [{}], the file of {}: {}", path, flag, cause);
  }
  return file;
}

void useCertificate(SSL_CTX* tls, const std::string& path) {
  openPemFile("--https-cert", path);
  if (SSL_CTX_use_certificate_chain_file(tls, path.c_str()) != 1) {
    const auto* reason = ERR_reason_error_string(ERR_get_error());
    fail(ErrorKind::InvalidInput, "--https-cert takes a certificate in PEM form, and [{}] is of no use: {}",
         path, reason != nullptr ? reason : "it cannot be read");
  }
}

void useKey(SSL_CTX* tls, const EdgeOptions& options) {
  bool wantsPassphrase = false;
  const auto noteWish = [](char* /*room*/, int /*size*/, int /*writes*/, void* wish) {
    *static_cast<bool*>(wish) = true;
    return -1;
  };
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(openPemFile("--https-key", options.keyFile).get(), nullptr, noteWish,
                              &wantsPassphrase),
      EVP_PKEY_free);
  if (!key) {
    fail(ErrorKind::InvalidInput, "--https-key takes a private key in PEM form, and [{}] {}", options.keyFile,
         wantsPassphrase ? "has a passphrase; remove it with `openssl pkey`" : "holds none");
  }
  if (SSL_CTX_use_PrivateKey(tls, key.get()) != 1 || SSL_CTX_check_private_key(tls) != 1) {
    fail(ErrorKind::InvalidInput,
         "--https-key [{}] is not the key of the first certificate in --https-cert [{}]", options.keyFile,
         options.certificateFile);
  }
}

boost::asio::ssl::context readContext(const EdgeOptions& options) {
  boost::asio::ssl::context context(boost::asio::ssl::context::tls_server);
  auto* const tls = context.native_handle();
  SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
  SSL_CTX_set_options(tls, SSL_OP_NO_RENEGOTIATION);
  // For TLS 1.2, only the kind of cipher that TLS 1.3 has kept.
  SSL_CTX_set_cipher_list(tls, "ECDHE+AESGCM:ECDHE+CHACHA20");
  ERR_clear_error();
  useCertificate(tls, options.certificateFile);
  useKey(tls, options);
  return context;
}

}  // namespace

Certificate::Certificate(EdgeOptions options)
    : options_(std::move(options)), versions_(versionsOf(options_)), context_(readContext(options_)) {}

boost::asio::ssl::context& Certificate::current() {
  if (auto versions = versionsOf(options_); versions != versions_) {
    versions_ = std::move(versions);
    try {
      context_ = readContext(options_);
      log::info("HTTPS uses the renewed certificate in [{}]", options_.certificateFile);
    } catch (const Error& error) {
      log::warning("HTTPS keeps its earlier certificate. {}", error.what());
    }
  }
  return context_;
}

}  // namespace henge::http
