#include "ingest/kafka_access/jks.hpp"

#include <openssl/pkcs12.h>
#include <openssl/sha.h>

namespace henge {
namespace {

constexpr std::size_t kSha1Bytes = SHA_DIGEST_LENGTH;

/// Numbers have their high byte first.
class JksReader {
 public:
  explicit JksReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view raw(std::size_t size) {
    if (size > rest_.size()) {
      fail(ErrorKind::InvalidInput, "is damaged");
    }
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::size_t number(std::size_t width) {
    std::size_t value = 0;
    for (const unsigned char byte : raw(width)) {
      value = (value << 8U) | byte;
    }
    return value;
  }

  std::string_view sized(std::size_t width) { return raw(number(width)); }
  [[nodiscard]] std::size_t remaining() const { return rest_.size(); }

 private:
  std::string_view rest_;
};

/// SHA-1 of the password as UTF-16, and then the bytes.
std::string jksDigest(const std::string& password, std::string_view bytes) {
  int size = 0;
  // OPENSSL_free would put the path of the checkout into the program.
  const OpenSslHandle<unsigned char> wide(OPENSSL_utf82uni(password.c_str(), -1, nullptr, &size),
                                          [](unsigned char* text) { CRYPTO_free(text, nullptr, 0); });
  // It ends in a zero of two bytes.
  std::string input(wide.get(), wide.get() + std::max(size - 2, 0));
  input.append(bytes);
  std::array<unsigned char, kSha1Bytes> digest{};
  SHA1(reinterpret_cast<const unsigned char*>(input.data()), input.size(), digest.data());
  return {digest.begin(), digest.end()};
}

/// A salt, the key under a pad of chained digests, and a digest of the key.
OpenSslHandle<EVP_PKEY> decryptJksKey(std::string_view entry, const std::string& password) {
  const auto envelope = decodeDer(entry, d2i_X509_SIG, X509_SIG_free);
  const ASN1_OCTET_STRING* octets = nullptr;
  X509_SIG_get0(envelope.get(), nullptr, &octets);
  JksReader in({reinterpret_cast<const char*>(octets->data), static_cast<std::size_t>(octets->length)});
  std::string pad(in.raw(kSha1Bytes));
  std::string key(in.raw(in.remaining() - kSha1Bytes));
  for (std::size_t at = 0; at < key.size(); ++at) {
    if (at % kSha1Bytes == 0) {
      pad = jksDigest(password, pad);
    }
    key[at] = static_cast<char>(key[at] ^ pad[at % kSha1Bytes]);
  }
  if (jksDigest(password, key) != in.raw(kSha1Bytes)) {
    fail(ErrorKind::InvalidInput, "has a key that does not open with ssl.key.password");
  }
  return decodeDer(key, d2i_AutoPrivateKey, EVP_PKEY_free);
}

}  // namespace

StoreContents readJks(std::string_view bytes, const StorePasswords& passwords, bool wantsKey) {
  constexpr std::size_t kKeyEntry = 1;
  JksReader in(bytes.substr(kJksMagic.size()));
  const bool namesCertificateTypes = in.number(4) > 1;
  StoreContents contents;
  std::optional<std::string_view> key;
  for (auto entries = in.number(4); entries > 0; --entries) {
    const bool isKey = in.number(4) == kKeyEntry;
    // Its alias and date.
    in.raw(in.number(2) + sizeof(std::int64_t));
    if (isKey) {
      key = key.value_or(in.sized(4));
    }
    for (auto certificates = isKey ? in.number(4) : 1; certificates > 0; --certificates) {
      in.raw(namesCertificateTypes ? in.number(2) : 0);
      contents.certificates.push_back(decodeDer(in.sized(4), d2i_X509, X509_free));
    }
  }
  const auto checked = std::string("Mighty Aphrodite").append(bytes, 0, bytes.size() - in.remaining());
  if (passwords.store && jksDigest(*passwords.store, checked) != in.raw(kSha1Bytes)) {
    fail(ErrorKind::InvalidInput, "does not open with its password");
  }
  if (key && wantsKey) {
    contents.key = decryptJksKey(*key, passwords.key.value_or(passwords.store.value_or("")));
  }
  return contents;
}

}  // namespace henge
