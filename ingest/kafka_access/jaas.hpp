// Reads the login out of sasl.jaas.config.
#pragma once

#include <string>
#include <string_view>

namespace henge {

struct SaslLogin {
  std::string username;
  std::string password;
};

/// Takes one PlainLoginModule or ScramLoginModule. Throws InvalidInput, which quotes none of its options.
SaslLogin readJaasLogin(std::string_view text);

}  // namespace henge
