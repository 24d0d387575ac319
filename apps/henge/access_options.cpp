#include "apps/henge/access_options.hpp"

#include "apps/client/user_text.hpp"
#include "storage/policy/tokens.hpp"

namespace henge {
namespace {

/// This one is chosen by a person, and its hash is quick.
constexpr std::size_t kLeastSecretLetters = 20;

std::string readAdminSecret(const std::string& file) {
  std::string secret(trim(client::readUserText(file)));
  const auto isPrintable = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (secret.size() < kLeastSecretLetters || !std::ranges::all_of(secret, isPrintable)) {
    fail(ErrorKind::InvalidInput,
         "--admin-token-file: [{}] must hold one word of at least {} ASCII characters, as from `openssl rand "
         "-hex 32`",
         file, kLeastSecretLetters);
  }
  return secret;
}

}  // namespace

http::AccessOptions accessOptionsOf(const AccessFlags& flags, const Endpoint& http) {
  http::AccessOptions options{
      flags.requiresTokens(),
      flags.adminTokenFile.empty() ? "" : hashOfSecret(readAdminSecret(flags.adminTokenFile)),
      isLoopback(http)};
  for (const auto& host : flags.hosts) {
    if (host.find_first_of(":/") != std::string::npos) {
      fail(ErrorKind::InvalidInput, "--http-hosts takes names without a scheme or port, not [{}]",
           excerpt(host));
    }
    options.hosts.push_back(lowerCase(trim(host)));
  }
  return options;
}

}  // namespace henge
