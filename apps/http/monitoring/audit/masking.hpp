// Makes what a caller sent fit for the audit log. Any text will do, however malformed. Thread-safe.
#pragma once

#include <string>
#include <string_view>

#include "base/bytes.hpp"

namespace henge::http {

/// Of a longer text, one byte more than this is all that need be kept for masking.
inline constexpr std::size_t kMaxMaskedBytes = 256 * kKiB;

/// JSON, SQL or other text, without passwords, keys and tokens. Where the end of one is in doubt, the rest
/// of the text goes with it.
std::string withoutSecrets(std::string_view text);

/// For a message that may quote `sent`, of which withoutSecrets() has left `shown`.
std::string messageWithoutSecrets(std::string_view message, std::string_view sent, std::string_view shown);

/// For a query string, which stays percent-encoded.
std::string parametersWithoutSecrets(std::string_view query);

/// Of a statement's question marks. Only the statement can tell that one of them is a secret.
std::string valuesWithoutSecrets(std::string_view values, std::string_view statement);

}  // namespace henge::http
