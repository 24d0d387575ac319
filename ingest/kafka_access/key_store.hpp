// Turns Java's trust stores and key stores (JKS, PKCS12 or PEM, told by their bytes) into PEM for OpenSSL.
// Errors are InvalidInput, and continue a sentence about the store.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace henge {

struct StorePasswords {
  std::optional<std::string> store{};
  /// The store's, if null.
  std::optional<std::string> key{};
};

/// Each is marked as trusted, so that one which is no root ends a chain too, as it does in Java.
std::string readTrustedCertificates(std::string_view store, const StorePasswords& passwords);

struct ClientIdentity {
  /// Not encrypted.
  std::string key;
  /// The key's certificate, then its issuers.
  std::string chain;
};

ClientIdentity readClientIdentity(std::string_view store, const StorePasswords& passwords);

}  // namespace henge
