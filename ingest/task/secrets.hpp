// Makes a task's JSON fit to be shown to others than its author.
#pragma once

#include <string>
#include <string_view>

namespace henge {

/// Masks passwords, keys, tokens and request headers, and the login and query of each URL.
std::string specWithoutSecrets(std::string_view spec);

}  // namespace henge
