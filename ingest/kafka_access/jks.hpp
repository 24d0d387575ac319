// Java's own format of key store, which OpenSSL does not read.
#pragma once

#include "ingest/kafka_access/key_store.hpp"
#include "ingest/kafka_access/openssl.hpp"

namespace henge {

inline constexpr std::string_view kJksMagic = "\xFE\xED\xFE\xED";

/// Without the store's password its checksum goes unchecked, as in Java.
StoreContents readJks(std::string_view bytes, const StorePasswords& passwords, bool wantsKey);

}  // namespace henge
