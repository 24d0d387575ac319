// Tokens. The cluster keeps only the hash of a secret.
#pragma once

#include "base/time.hpp"
#include "storage/policy/rights.hpp"

namespace henge {

/// The caller's name where access control is off, for the token of --admin-token-file, and in the REPL.
inline constexpr std::string_view kAnonymous = "(anonymous)";
inline constexpr std::string_view kNodeAdmin = "(node admin)";
inline constexpr std::string_view kInProcess = "(node)";

struct Token {
  std::string name;
  std::string hash;
  Rights rights;
  std::optional<Timestamp> expires{};

  static Token read(std::string name, const JsonField& root);

  [[nodiscard]] bool isValidAt(Timestamp now) const { return !expires || now < *expires; }
};

/// With 256 random bits, and only letters that a URL or a JDBC property takes as they are.
std::string drawSecret();

/// SHA-256. A slow hash would add nothing, since nobody chooses a stored secret.
std::string hashOfSecret(std::string_view secret);

/// What is stored of a token that was posted. Throws InvalidInput.
std::string storedTokenOf(std::string_view posted, std::string_view hash, Timestamp now);

/// Of an Authorization header: Bearer, or Basic with the secret as the password. Throws Unauthenticated.
std::string secretIn(std::string_view authorization);

}  // namespace henge
