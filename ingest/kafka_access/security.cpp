#include "ingest/kafka_access/security.hpp"

#include <mutex>

#include <sys/mman.h>
#include <unistd.h>

#include "base/file_system.hpp"
#include "ingest/kafka_access/jaas.hpp"
#include "ingest/kafka_access/key_store.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxStoreBytes = 4 * kMiB;

void addSasl(const GivenProperties& given, KafkaProperties& out) {
  const std::string name = given.find("sasl.mechanisms") ? "sasl.mechanisms" : "sasl.mechanism";
  const auto mechanism = given.choose(name, {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"});
  SaslLogin login{given.findExact("sasl.username").value_or(""),
                  given.findExact("sasl.password").value_or("")};
  if (const auto jaas = given.find("sasl.jaas.config")) {
    try {
      login = readJaasLogin(*jaas);
    } catch (const Error& error) {
      GivenProperties::reject("sasl.jaas.config", error.what());
    }
  }
  if (!mechanism && given.isComplete()) {
    GivenProperties::reject(
        name, "its default, GSSAPI, is not supported; use one of: PLAIN, SCRAM-SHA-256, SCRAM-SHA-512");
  }
  if ((login.username.empty() || login.password.empty()) && given.isComplete()) {
    GivenProperties::reject("sasl.jaas.config",
                            "is required for SASL, or else sasl.username and sasl.password");
  }
  out.insert({{"sasl.mechanism", mechanism.value_or("")},
              {"sasl.username", login.username},
              {"sasl.password", login.password}});
}

/// The path of a file in memory that holds these. Only from a file does librdkafka take a whole chain, or
/// marks of trust. Certificates are public and few, so the file stays.
std::string pathOfCertificates(const std::string& pem) {
  static std::mutex mutex;
  static std::map<std::string, std::string> paths;
  const std::scoped_lock lock(mutex);
  if (!paths.contains(pem)) {
    const int file = ::memfd_create("certificates", MFD_CLOEXEC);
    if (::write(file, pem.data(), pem.size()) != std::ssize(pem)) {
      ::close(file);
      fail(ErrorKind::Unavailable, "cannot be copied: this process is out of memory or open files");
    }
    paths[pem] = fmt::format("/proc/self/fd/{}", file);
  }
  return paths[pem];
}

Blob mapStore(const Path& path) {
  std::error_code problem;
  const auto bytes = std::filesystem::file_size(path, problem);
  if (problem || bytes > kMaxStoreBytes) {
    fail(ErrorKind::InvalidInput, "cannot be read on the node that connects to Kafka: {}",
         problem ? problem.message() : fmt::format("it is larger than {} MiB", kMaxStoreBytes / kMiB));
  }
  auto mapped = attempt([&] { return localFileSystem().map(path); });
  if (!mapped.ok()) {
    fail(ErrorKind::InvalidInput,
         "cannot be opened on the node that connects to Kafka; check its permissions");
  }
  return std::move(mapped.value());
}

/// Hands `use` the bytes of the store that `prefix` names, if there is one. `pemNames` may hold it instead.
template <class Use>
void readStoreOf(const GivenProperties& given, const std::string& prefix,
                 const std::vector<std::string>& pemNames, Use use) {
  std::ignore = given.choose(prefix + ".type", {"JKS", "PKCS12", "PEM"});
  const auto location = prefix + ".location";
  const auto path = given.find(location);
  std::string pem;
  for (const auto& name : pemNames) {
    pem += given.find(name).value_or("");
  }
  if (path && !pem.empty()) {
    GivenProperties::reject(location, fmt::format("cannot go with {}; give only one of them", pemNames[0]));
  }
  if ((!path && pem.empty()) || !given.connects()) {
    return;
  }
  try {
    use((path ? mapStore(*path) : Blob(std::move(pem))).bytes(),
        StorePasswords{given.find(prefix + ".password"), given.find("ssl.key.password")});
  } catch (const Error& error) {
    GivenProperties::reject(path ? location : pemNames[0],
                            fmt::format("{} {}", path ? given.shown(location) : "the text", error.what()));
  }
}

void addTls(const GivenProperties& given, KafkaProperties& out) {
  for (const auto* name : {"ssl.ca.location", "ssl.ca.pem", "ssl.certificate.location", "ssl.certificate.pem",
                           "ssl.key.location", "ssl.key.pem", "ssl.key.password", "ssl.crl.location",
                           "ssl.curves.list", "ssl.sigalgs.list"}) {
    if (const auto value = given.find(name)) {
      out[name] = *value;
    }
  }
  // Java's names for suites begin so, and mean nothing to OpenSSL.
  if (const auto suites = given.find("ssl.cipher.suites");
      suites && !suites->starts_with("TLS_") && !suites->starts_with("SSL_")) {
    out["ssl.cipher.suites"] = *suites;
  }
  const std::string verifies = "enable.ssl.certificate.verification";
  out[verifies] = given.choose(verifies, {"true", "false"}).value_or("true");
  // To Java the empty text turns the check of the host's name off.
  const std::string checksHost = "ssl.endpoint.identification.algorithm";
  out[checksHost] =
      given.choose(checksHost, {"https", "none"}).value_or(given.findExact(checksHost) ? "none" : "https");

  readStoreOf(given, "ssl.truststore", {"ssl.truststore.certificates"},
              [&](std::string_view store, const StorePasswords& passwords) {
                out["ssl.ca.location"] = pathOfCertificates(readTrustedCertificates(store, passwords));
              });
  readStoreOf(given, "ssl.keystore", {"ssl.keystore.key", "ssl.keystore.certificate.chain"},
              [&](std::string_view store, const StorePasswords& passwords) {
                auto identity = readClientIdentity(store, passwords);
                out["ssl.key.pem"] = std::move(identity.key);
                out["ssl.certificate.location"] = pathOfCertificates(identity.chain);
              });
}

}  // namespace

KafkaProperties securityPropertiesOf(const GivenProperties& given) {
  KafkaProperties out;
  const auto protocol = given.choose("security.protocol", {"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"});
  if (!protocol) {
    return out;
  }
  out["security.protocol"] = *protocol;
  if (protocol->starts_with("SASL")) {
    addSasl(given, out);
  }
  if (protocol->ends_with("SSL")) {
    addTls(given, out);
  }
  return out;
}

}  // namespace henge
