#include "ingest/kafka_access/key_store.hpp"

#include <algorithm>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>
#include <openssl/x509v3.h>
#include <re2/re2.h>

#include "base/text.hpp"
#include "ingest/kafka_access/jks.hpp"

namespace henge {
namespace {

OpenSslHandle<EVP_PKEY> decryptPemKey(std::string_view der, const std::string& password) {
  const OpenSslHandle<PKCS8_PRIV_KEY_INFO> key(
      PKCS8_decrypt(decodeDer(der, d2i_X509_SIG, X509_SIG_free).get(), password.c_str(), -1),
      PKCS8_PRIV_KEY_INFO_free);
  if (!key) {
    fail(ErrorKind::InvalidInput, "has a key that does not open with ssl.key.password");
  }
  return {EVP_PKCS82PKEY(key.get()), EVP_PKEY_free};
}

/// OpenSSL's reader wants lines. Java's does not, so in specs they are joined, or end in a written \n.
StoreContents readPemStore(std::string_view text, const StorePasswords& passwords, bool wantsKey) {
  static const RE2 kBlock("(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END", RE2::Latin1);
  static const RE2 kSpace(R"(\s|\\[nr]?)", RE2::Latin1);
  StoreContents contents;
  re2::StringPiece rest(text.data(), text.size());
  for (std::string label, body; RE2::FindAndConsume(&rest, kBlock, &label, &body);) {
    RE2::GlobalReplace(&body, kSpace, "");
    const auto der = fromBase64(body).value_or("");
    if (label.ends_with("CERTIFICATE")) {
      contents.certificates.push_back(decodeDer(der, d2i_X509, X509_free));
    } else if (label.ends_with("PRIVATE KEY") && wantsKey && !contents.key) {
      if (body.starts_with("Proc-Type")) {
        fail(ErrorKind::InvalidInput,
             "has a key in OpenSSL's old encryption; convert it: openssl pkcs8 -topk8");
      }
      contents.key = label.starts_with("ENCRYPTED")
                         ? decryptPemKey(der, passwords.key.value_or(passwords.store.value_or("")))
                         : decodeDer(der, d2i_AutoPrivateKey, EVP_PKEY_free);
    }
  }
  return contents;
}

StoreContents readPkcs12(std::string_view bytes, const StorePasswords& passwords) {
  auto store = attempt([&] { return decodeDer(bytes, d2i_PKCS12, PKCS12_free); });
  if (!store.ok()) {
    fail(ErrorKind::InvalidInput, "is not JKS, PKCS12 or PEM");
  }
  EVP_PKEY* key = nullptr;
  X509* own = nullptr;
  STACK_OF(X509)* others = nullptr;
  if (PKCS12_parse(store.value().get(), passwords.store.value_or("").c_str(), &key, &own, &others) != 1) {
    fail(ErrorKind::InvalidInput, "{}",
         passwords.store ? "does not open with its password" : "needs a password");
  }
  StoreContents contents{.key = {key, EVP_PKEY_free}};
  for (auto* next = own != nullptr ? own : sk_X509_shift(others); next != nullptr;
       next = sk_X509_shift(others)) {
    contents.certificates.emplace_back(next, X509_free);
  }
  sk_X509_free(others);
  return contents;
}

StoreContents readStore(std::string_view bytes, const StorePasswords& passwords, bool wantsKey) {
  // It has RC2, with which the keytool of older Javas encrypts PKCS12.
  [[maybe_unused]] static const auto* const kLegacy = OSSL_PROVIDER_try_load(nullptr, "legacy", 1);
  if (bytes.starts_with(kJksMagic)) {
    return readJks(bytes, passwords, wantsKey);
  }
  if (bytes.starts_with("\xCE\xCE\xCE\xCE")) {
    fail(ErrorKind::InvalidInput,
         "is JCEKS; convert it: keytool -importkeystore -srckeystore FILE -srcstoretype JCEKS "
         "-destkeystore NEW.p12 -deststoretype PKCS12");
  }
  return bytes.find("-----BEGIN") == std::string_view::npos ? readPkcs12(bytes, passwords)
                                                            : readPemStore(bytes, passwords, wantsKey);
}

template <class Write>
std::string writtenAsPem(Write write) {
  const OpenSslHandle<BIO> out(BIO_new(BIO_s_mem()), BIO_free_all);
  write(out.get());
  char* text = nullptr;
  const auto size = BIO_get_mem_data(out.get(), &text);
  return {text, text + size};
}

/// Removes the first that fits. Null if there is none.
template <class Fits>
OpenSslHandle<X509> takeCertificate(StoreContents& contents, Fits fits) {
  OpenSslHandle<X509> taken(nullptr, X509_free);
  const auto found = std::ranges::find_if(contents.certificates, fits, &OpenSslHandle<X509>::get);
  if (found != contents.certificates.end()) {
    taken = std::move(*found);
    contents.certificates.erase(found);
  }
  return taken;
}

/// OpenSSL queues errors by thread, where its next user would take them for its own.
std::shared_ptr<void> clearsOpenSslErrors() {
  return {nullptr, [](void*) { ERR_clear_error(); }};
}

}  // namespace

std::string readTrustedCertificates(std::string_view store, const StorePasswords& passwords) {
  const auto cleanUp = clearsOpenSslErrors();
  const auto contents = readStore(store, passwords, false);
  if (contents.certificates.empty()) {
    fail(ErrorKind::InvalidInput, "holds no certificate");
  }
  return writtenAsPem([&](BIO* out) {
    for (const auto& certificate : contents.certificates) {
      X509_add1_trust_object(certificate.get(), OBJ_nid2obj(NID_server_auth));
      PEM_write_bio_X509_AUX(out, certificate.get());
    }
  });
}

ClientIdentity readClientIdentity(std::string_view store, const StorePasswords& passwords) {
  const auto cleanUp = clearsOpenSslErrors();
  auto contents = readStore(store, passwords, true);
  auto* const key = contents.key.get();
  if (key == nullptr) {
    fail(ErrorKind::InvalidInput, "holds no private key");
  }
  auto link = takeCertificate(contents, [&](X509* own) { return X509_check_private_key(own, key) == 1; });
  if (!link) {
    fail(ErrorKind::InvalidInput, "has no certificate for its private key");
  }
  const auto writeChain = [&](BIO* out) {
    const auto issuedLink = [&](X509* issuer) { return X509_check_issued(issuer, link.get()) == X509_V_OK; };
    for (; link; link = takeCertificate(contents, issuedLink)) {
      PEM_write_bio_X509(out, link.get());
    }
  };
  const auto writeKey = [&](BIO* out) {
    PEM_write_bio_PrivateKey(out, key, nullptr, nullptr, 0, nullptr, nullptr);
  };
  return {writtenAsPem(writeKey), writtenAsPem(writeChain)};
}

}  // namespace henge
