// A policy from its entries, by "KIND/NAME".
#pragma once

#include "storage/policy/policy.hpp"

namespace henge::test {

inline Policy policyOf(const std::map<std::string, std::string>& entries) {
  std::map<std::string, std::string> settings;
  for (const auto& [key, json] : entries) {
    settings.emplace(std::string(kPolicySettings) + key, json);
  }
  return Policy::read(settings);
}

}  // namespace henge::test
