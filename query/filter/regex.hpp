// Regular expressions, in RE2's syntax. Matching takes time linear in the text, whatever the pattern.
#pragma once

#include <memory>

#include <re2/re2.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace henge {

/// Throws InvalidInput.
inline std::shared_ptr<const RE2> compileRegex(const std::string& pattern) {
  auto regex = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!regex->ok()) {
    fail(ErrorKind::InvalidInput, "The pattern [{}] is not supported: {}", excerpt(pattern),
         excerpt(regex->error()));
  }
  return regex;
}

/// Throws InvalidInput if the pattern has no such group. Group 0 is the whole match.
inline std::size_t checkedGroup(const RE2& regex, std::int64_t group) {
  if (group < 0 || group > regex.NumberOfCapturingGroups()) {
    fail(ErrorKind::InvalidInput, "The pattern [{}] has no group {}", excerpt(regex.pattern()), group);
  }
  return group;
}

}  // namespace henge
