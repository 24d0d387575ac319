// Java's regular expressions, run by RE2. Matching takes time linear in the text, whatever the pattern.
#pragma once

#include <memory>
#include <span>
#include <string>

#include <re2/re2.h>

namespace henge {

/// Throws InvalidInput, also for what RE2 would take in another sense than Java.
std::shared_ptr<const RE2> compileRegex(const std::string& pattern);

/// The pattern or its equal, charged to the WorkScope's memory. Throws also if that work has been stopped.
std::shared_ptr<const RE2> chargedRegex(std::shared_ptr<const RE2> regex);

/// Searches from `from` on. One search cannot be interrupted, so this throws ResourceLimit for one that may
/// take too long, and before a long one it heeds the WorkScope.
bool matchRegex(const RE2& regex, std::string_view text, RE2::Anchor anchor,
                std::span<re2::StringPiece> groups = {}, std::size_t from = 0);

/// Throws InvalidInput if the pattern has no such group. Group 0 is the whole match.
std::size_t checkedGroup(const RE2& regex, std::int64_t group);

}  // namespace henge
