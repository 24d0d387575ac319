// Makes a task's or supervisor's JSON fit to be shown to others than its author.
#pragma once

#include <string>
#include <string_view>

namespace henge {

inline constexpr std::string_view kMaskedSecret = "******";

/// Masks passwords, keys, tokens, JAAS configs and request headers, and the login and query of each URL.
std::string specWithoutSecrets(std::string_view spec);

bool hasMaskedSecrets(std::string_view spec);

/// For a supervisor's spec that was fetched, edited and posted: puts back what was masked in `stored`, which
/// is empty if there is none. Throws InvalidInput if that has no such secret, or names other brokers.
std::string withStoredSecrets(std::string_view posted, std::string_view stored);

}  // namespace henge
