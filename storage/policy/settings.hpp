// Where the policy lies among the settings.
#pragma once

#include <string_view>

namespace henge {

inline constexpr std::string_view kPolicySettings = "policy/";
inline constexpr std::string_view kTokenKind = "tokens";
inline constexpr std::string_view kClusterKind = "clusters";
inline constexpr std::string_view kMaskedEntrySecret = "<masked>";

inline constexpr std::size_t kMaxPolicyEntries = 10'000;
inline constexpr std::size_t kMaxPolicyEntryBytes = std::size_t{64} * 1024;

}  // namespace henge
