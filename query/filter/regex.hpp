// Java's regular expressions, run by RE2. Matching takes time linear in the text, whatever the pattern.
#pragma once

#include <memory>
#include <string>

#include <re2/re2.h>

namespace henge {

/// Throws InvalidInput, also for what RE2 would take in another sense than Java.
std::shared_ptr<const RE2> compileRegex(const std::string& pattern);

/// Throws InvalidInput if the pattern has no such group. Group 0 is the whole match.
std::size_t checkedGroup(const RE2& regex, std::int64_t group);

}  // namespace henge
