// What the readers of key stores share. Errors are InvalidInput, and continue a sentence about the store.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <openssl/x509.h>

#include "base/error.hpp"

namespace henge {

template <class T>
using OpenSslHandle = std::unique_ptr<T, void (*)(T*)>;

/// Decodes DER with one of OpenSSL's d2i functions.
template <class T>
OpenSslHandle<T> decodeDer(std::string_view bytes, T* (*decode)(T**, const unsigned char**, long),
                           void (*release)(T*)) {
  const auto* begin = reinterpret_cast<const unsigned char*>(bytes.data());
  OpenSslHandle<T> decoded(decode(nullptr, &begin, static_cast<long>(bytes.size())), release);
  if (!decoded) {
    fail(ErrorKind::InvalidInput, "is damaged");
  }
  return decoded;
}

struct StoreContents {
  std::vector<OpenSslHandle<X509>> certificates{};
  /// The first, if one was wanted.
  OpenSslHandle<EVP_PKEY> key{nullptr, EVP_PKEY_free};
};

}  // namespace henge
