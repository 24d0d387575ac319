// How large a statement may be. Later stages recurse over its tree and rely on these.
#pragma once

#include <cstddef>

namespace henge::sql {

inline constexpr std::size_t kMaxStatementBytes = 8 << 20;

/// Each operator of a chain such as a + b + c is a level, and so is each join. A chain of AND, of OR or of
/// UNION ALL is one. A query named by WITH counts where it is used.
inline constexpr std::size_t kMaxNesting = 200;

/// Names, keywords, literals and grouping sets. Those of a query named by WITH count again at each use.
inline constexpr std::size_t kMaxStatementTerms = 250'000;

// Of one GROUP BY.
inline constexpr std::size_t kMaxGroupingKeys = 1000;
inline constexpr std::size_t kMaxGroupingSets = 4096;

}  // namespace henge::sql
