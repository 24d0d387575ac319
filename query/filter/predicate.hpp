// The registry of tests on single values. A test says what matches; column_filter.hpp finds the rows.
#pragma once

#include <cstring>
#include <memory>
#include <optional>
#include <vector>

#include "query/expression/expr.hpp"
#include "query/order/ordering.hpp"
#include "segment/dictionary.hpp"
#include "segment/selection.hpp"

namespace henge {

struct NumberRange {
  ExactNumber least = -std::numeric_limits<ExactNumber>::infinity();
  ExactNumber most = std::numeric_limits<ExactNumber>::infinity();
  bool leastOpen = false;
  bool mostOpen = false;
};

/// Immutable, so safe to share between threads.
class Predicate {
 public:
  virtual ~Predicate() = default;

  [[nodiscard]] virtual bool matches(std::string_view text) const = 0;

  /// Ascending and disjoint. Unless a test knows better, it tries every entry that may match.
  [[nodiscard]] virtual std::vector<Range> matchingIds(const Dictionary& dictionary) const;

  /// Ascending. Null if numbers are tested as text.
  [[nodiscard]] virtual std::optional<std::vector<NumberRange>> matchingNumbers() const {
    return std::nullopt;
  }

 protected:
  /// Text that every match holds, if some is known. One search through a dictionary finds the entries to try.
  [[nodiscard]] virtual std::string_view requiredPart() const { return {}; }
};

/// Whether `expr` is a call of a test, with the subject as its first argument, then literals.
bool isPredicate(const Expr& expr);
std::vector<Value> literalsOf(const Expr& test);

/// Throws InvalidInput.
std::unique_ptr<const Predicate> makePredicate(std::string_view name, const std::vector<Value>& arguments);

/// Comparing a longer part at every place of a text could take quadratic time.
inline constexpr std::size_t kLongestComparedPart = 64;

/// As text.find(part), in linear time.
inline std::size_t findPart(std::string_view text, std::string_view part) {
  if (part.size() <= kLongestComparedPart || text.size() < part.size()) {
    return text.find(part);
  }
  const auto* found = static_cast<const char*>(memmem(text.data(), text.size(), part.data(), part.size()));
  return found == nullptr ? std::string_view::npos : found - text.data();
}

/// Adds ids that lie past all the others.
inline void appendIds(std::vector<Range>& ranges, Range ids) {
  if (!ranges.empty() && ranges.back().end == ids.begin) {
    ranges.back().end = ids.end;
  } else if (ids.begin < ids.end) {
    ranges.push_back(ids);
  }
}

}  // namespace henge
