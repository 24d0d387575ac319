#include "storage/policy/tokens.hpp"

#include <array>

#include <openssl/rand.h>
#include <openssl/sha.h>

#include "base/iso_time.hpp"
#include "base/json_copy.hpp"
#include "base/json_time.hpp"
#include "storage/policy/fields.hpp"
#include "storage/policy/settings.hpp"

namespace henge {

Token Token::read(std::string name, const JsonField& root) {
  static const Choices<Privilege> kPrivileges{{nameOf(Privilege::Monitor), Privilege::Monitor},
                                              {nameOf(Privilege::Sources), Privilege::Sources},
                                              {nameOf(Privilege::JavaScript), Privilege::JavaScript}};
  Token token{std::move(name),
              root["hash"].text(),
              {NamePatterns::read(root["read"]), NamePatterns::read(root["write"]),
               NamePatterns::read(root["admin"])}};
  for (const auto& item : root["privileges"].items()) {
    token.rights.privileges.insert(item.choose(kPrivileges));
  }
  if (root["expires"].present()) {
    token.expires = readTime(root["expires"]);
  }
  return token;
}

std::string drawSecret() {
  std::array<unsigned char, 32> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
    fail(ErrorKind::Unavailable, "The system gave no random numbers for a secret");
  }
  return fmt::format("henge_{:02x}", fmt::join(bytes, ""));
}

std::string hashOfSecret(std::string_view secret) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), hash.data());
  return toBase64({reinterpret_cast<const char*>(hash.data()), hash.size()});
}

std::string storedTokenOf(std::string_view posted, std::string_view hash, Timestamp now) {
  const JsonDocument document(posted);
  const auto root = document.root();
  refuseOtherKeys(root, {"read", "write", "admin", "privileges", "expires", "comment", "changed", "hash"});
  if (root["hash"].textOr(kMaskedEntrySecret) != kMaskedEntrySecret) {
    root["hash"].reject("cannot be chosen");
  }
  if (root["expires"].present() && readTime(root["expires"]) <= now) {
    root["expires"].reject("is in the past");
  }
  JsonWriter out;
  out.beginObject();
  for (const auto& key : root.keys()) {
    if (key != "changed" && key != "hash") {
      copyJson(out.key(key), root[key]);
    }
  }
  out.key("changed").text(formatTime(now)).key("hash").text(hash);
  return out.endObject().take();
}

std::string secretIn(std::string_view authorization) {
  const auto scheme = lowerCase(authorization.substr(0, authorization.find(' ')));
  const auto credentials = trim(authorization.substr(scheme.size()));
  if (scheme == "bearer") {
    return std::string(credentials);
  }
  const auto pair = scheme == "basic" ? fromBase64(credentials) : std::nullopt;
  if (!pair || pair->find(':') == std::string::npos) {
    fail(ErrorKind::Unauthenticated,
         "The Authorization header must be Bearer and a token, or Basic with a token as the password");
  }
  return pair->substr(pair->find(':') + 1);
}

}  // namespace henge
