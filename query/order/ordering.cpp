#include "query/order/ordering.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "base/text.hpp"
#include "query/expression/utf16.hpp"

namespace henge {
namespace {

std::weak_ordering compareAsNumbers(std::string_view left, std::string_view right) {
  const auto one = exactNumber(parseNumber(left));
  const auto other = exactNumber(parseNumber(right));
  if (!one && !other) {
    return left <=> right;
  }
  if (one == other) {
    return std::weak_ordering::equivalent;
  }
  return one < other ? std::weak_ordering::less : std::weak_ordering::greater;
}

bool isDigit(char letter) {
  return letter >= '0' && letter <= '9';
}

/// Removes the leading run of digits, or of other characters, and returns it.
std::string_view takeRun(std::string_view& text) {
  const bool digits = isDigit(text.front());
  const auto* end = std::ranges::find_if(text, [&](char letter) { return isDigit(letter) != digits; });
  const std::string_view run(text.begin(), end);
  text.remove_prefix(run.size());
  return run;
}

std::weak_ordering compareDigitRuns(std::string_view left, std::string_view right) {
  const auto rank = [](std::string_view run) {
    const auto value = run.substr(std::min(run.find_first_not_of('0'), run.size()));
    return std::tuple(value.size(), value, run.size());
  };
  return rank(left) <=> rank(right);
}

std::weak_ordering compareAlphanumeric(std::string_view left, std::string_view right) {
  while (!left.empty() && !right.empty()) {
    const bool digits = isDigit(left.front());
    if (digits != isDigit(right.front())) {
      return digits ? std::weak_ordering::less : std::weak_ordering::greater;
    }
    const auto one = takeRun(left);
    const auto other = takeRun(right);
    const auto order = digits ? compareDigitRuns(one, other) : lowerCase(one) <=> lowerCase(other);
    if (order != 0) {
      return order;
    }
  }
  return left.size() <=> right.size();
}

struct VersionPart {
  /// In ascending order. A version that has ended goes on as Release.
  enum Rank : std::uint8_t {
    Alpha,
    Beta,
    Milestone,
    Candidate,
    Snapshot,
    Release,
    Patch,
    Word,
    Build,
    Number
  };

  Rank rank = Release;
  std::size_t digits = 0;
  std::string text{};

  friend auto operator<=>(const VersionPart&, const VersionPart&) = default;
};

VersionPart qualifierOf(const std::string& word, bool beforeDigit) {
  using enum VersionPart::Rank;
  static const std::map<std::string, VersionPart::Rank> kKnown{
      {"alpha", Alpha},  {"beta", Beta},     {"milestone", Milestone},
      {"rc", Candidate}, {"cr", Candidate},  {"snapshot", Snapshot},
      {"ga", Release},   {"final", Release}, {"release", Release},
      {"sp", Patch},     {"a1", Alpha},      {"b1", Beta},
      {"m1", Milestone}};
  const auto known = kKnown.find(beforeDigit && word.size() == 1 ? word + '1' : word);
  return known != kKnown.end() ? VersionPart{known->second} : VersionPart{Word, 0, word};
}

/// Zeros count only before a further `.number`, so 1.0-rc1 is 1-rc1.
std::vector<VersionPart> versionPartsOf(std::string_view text) {
  std::vector<VersionPart> parts;
  const auto dropZeros = [&] {
    while (!parts.empty() && parts.back().rank >= VersionPart::Build && parts.back().digits == 0) {
      parts.pop_back();
    }
  };
  for (bool afterDot = true; !text.empty();) {
    auto piece = text.substr(0, text.find_first_of(".-"));
    const bool endsAtDot = text.substr(piece.size()).starts_with('.');
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
    for (; !piece.empty(); afterDot = false) {
      auto run = takeRun(piece);
      if (!afterDot || !isDigit(run.front())) {
        dropZeros();
      }
      if (isDigit(run.front())) {
        run.remove_prefix(std::min(run.find_first_not_of('0'), run.size()));
        parts.push_back({afterDot ? VersionPart::Number : VersionPart::Build, run.size(), std::string(run)});
      } else {
        parts.push_back(qualifierOf(lowerCase(run), !piece.empty()));
      }
    }
    afterDot = endsAtDot;
  }
  dropZeros();
  return parts;
}

std::weak_ordering compareVersions(std::string_view left, std::string_view right) {
  auto one = versionPartsOf(left);
  auto other = versionPartsOf(right);
  one.resize(std::max(one.size(), other.size()));
  other.resize(one.size());
  return one <=> other;
}

}  // namespace

std::optional<ExactNumber> exactNumber(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    return exactNumber(parseNumber(*text));
  }
  if (const auto* whole = std::get_if<std::int64_t>(&value)) {
    return static_cast<ExactNumber>(*whole);
  }
  const auto* floating = std::get_if<double>(&value);
  return floating != nullptr && !std::isnan(*floating) ? std::optional<ExactNumber>(*floating) : std::nullopt;
}

std::weak_ordering compareText(std::string_view left, std::string_view right, Ordering ordering) {
  switch (ordering) {
    case Ordering::Numeric:
      return compareAsNumbers(left, right);
    case Ordering::Alphanumeric:
      return compareAlphanumeric(left, right);
    case Ordering::Strlen:
      return std::pair(expression::utf16Length(left), left) <=>
             std::pair(expression::utf16Length(right), right);
    case Ordering::Version:
      return compareVersions(left, right);
    default:
      return left <=> right;
  }
}

}  // namespace henge
