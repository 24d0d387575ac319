#include "query/filter/regex.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "query/expression/batch_charge.hpp"
#include "query/expression/work_scope.hpp"

namespace henge {
namespace {

/// A step is one instruction of the pattern on one byte of the text. Few searches need more than one a byte.
constexpr std::uint64_t kMaxRegexSteps = 2'000'000'000;
constexpr std::uint64_t kRegexStepsWithoutStop = 1'000'000;
/// With the queues that a search keeps beside the program.
constexpr std::size_t kBytesPerInstruction = 64;
constexpr std::size_t kBytesPerRegex = 2 * kKiB;

[[noreturn]] void refuseRegex(std::string_view pattern, std::string_view problem) {
  fail(ErrorKind::InvalidInput, "The pattern [{}] is not supported: {}", excerpt(pattern), excerpt(problem));
}

/// Rewrites what RE2 spells differently, and passes on the rest.
class JavaRegex {
 public:
  explicit JavaRegex(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  std::string translate() {
    while (!rest_.empty()) {
      if (rest_[0] == '\\') {
        translateEscape();
      } else if (inClass_) {
        translateInClass();
      } else if (rest_[0] == '[') {
        copy(rest_.starts_with("[^") ? 2 : 1);
        copy(rest_.starts_with(']') ? 1 : 0);
        inClass_ = true;
      } else if (rest_.starts_with("(?<") && !rest_.starts_with("(?<=") && !rest_.starts_with("(?<!")) {
        replace(3, "(?P<");
      } else if (rest_.starts_with("(?")) {
        translateFlags();
      } else {
        copy(1);
      }
    }
    return std::move(result_);
  }

 private:
  void replace(std::size_t length, std::string_view text) {
    result_ += text;
    rest_.remove_prefix(std::min(length, rest_.size()));
  }

  void copy(std::size_t length) { replace(length, rest_.substr(0, length)); }

  /// RE2 always folds the case of all letters, as Java does under `u`, and its `U` makes repeats lazy.
  void translateFlags() {
    const auto end = std::min(rest_.find_first_not_of("idmsuxU-", 2), rest_.size());
    std::string flags(rest_.substr(2, end - 2));
    if (flags.find('U') != std::string::npos) {
      refuseRegex(pattern_, "the flag U; use classes such as \\p{L}");
    }
    std::erase_if(flags, [](char flag) { return flag == 'u' || flag == 'd'; });
    replace(end, "(?" + flags);
  }

  void translateInClass() {
    if (rest_[0] == '[' || rest_.starts_with("&&")) {
      refuseRegex(pattern_, "a character class inside another, or joined by &&");
    }
    inClass_ = rest_[0] != ']';
    copy(1);
  }

  void translateEscape() {
    static constexpr auto kAsciiClasses =
        std::to_array<std::string_view>({"Lower", "Upper", "ASCII", "Alpha", "Digit", "Alnum", "Punct",
                                         "Graph", "Print", "Blank", "Cntrl", "XDigit", "Space"});
    if (rest_.starts_with("\\Q")) {
      const auto end = rest_.find("\\E");
      copy(end == std::string_view::npos ? end : end + 2);
      return;
    }
    if (rest_.starts_with("\\u") && rest_.size() >= 6) {
      if (const auto digits = lowerCase(rest_.substr(2, 4)); digits >= "d800" && digits <= "dfff") {
        refuseRegex(pattern_, "half of a surrogate pair; write the character itself");
      }
      replace(6, fmt::format("\\x{{{}}}", rest_.substr(2, 4)));
      return;
    }
    if (rest_.starts_with("\\p{") || rest_.starts_with("\\P{")) {
      for (const auto name : kAsciiClasses) {
        if (rest_.substr(3).starts_with(fmt::format("{}}}", name))) {
          const auto members = fmt::format("[:{}{}:]", rest_[1] == 'P' ? "^" : "", lowerCase(name));
          replace(name.size() + 4, inClass_ ? members : '[' + members + ']');
          return;
        }
      }
      if (rest_.substr(3).starts_with("Is")) {
        replace(5, rest_.substr(0, 3));
        return;
      }
    }
    copy(2);
  }

  std::string_view pattern_;
  std::string_view rest_;
  std::string result_;
  bool inClass_ = false;
};

std::size_t bytesWithoutStates(const RE2& regex) {
  return kBytesPerRegex + (regex.ProgramSize() * kBytesPerInstruction);
}

/// A pattern gathers states as it searches, which nothing can charge, and without room for them it is many
/// times slower. So the more room the patterns in use have, the less the next one gets.
std::size_t roomFor(const RE2& regex, std::size_t granted) {
  constexpr std::size_t kShare = 32 * kMiB;
  const std::size_t usual = regex.options().max_mem();
  const auto modest = (32 * kKiB) + (8 * bytesWithoutStates(regex));
  const std::array rooms{usual, std::max(kMiB, modest), modest, modest, bytesWithoutStates(regex)};
  return std::min(usual, rooms[std::min(granted / kShare, rooms.size() - 1)]);
}

std::shared_ptr<const RE2> withRationedStates(std::shared_ptr<const RE2> regex) {
  static std::atomic<std::size_t> granted = 0;
  const auto room = roomFor(*regex, granted);
  if (auto options = regex->options(); std::cmp_less(room, options.max_mem())) {
    options.set_max_mem(static_cast<std::int64_t>(room));
    if (auto rationed = std::make_shared<const RE2>(regex->pattern(), options); rationed->ok()) {
      regex = std::move(rationed);
    }
  }
  granted += room;
  // The deleter lives as long as any weak pointer, so it lets go by itself.
  return {regex.get(), [regex, room](const RE2* /*same*/) mutable {
            regex.reset();
            granted -= room;
          }};
}

/// An equal pattern that is still in use, or else this one, so that each segment does not gather its own
/// states.
std::shared_ptr<const RE2> sharedRegex(std::shared_ptr<const RE2> regex) {
  constexpr std::size_t kLeastBetweenSweeps = 64;
  thread_local std::unordered_map<std::size_t, std::weak_ptr<const RE2>> byHash;
  thread_local std::size_t sweepAt = 0;
  if (byHash.size() >= sweepAt) {
    std::erase_if(byHash, [](const auto& entry) { return entry.second.expired(); });
    sweepAt = (2 * byHash.size()) + kLeastBetweenSweeps;
  }
  auto& known = byHash[std::hash<std::string>()(regex->pattern())];
  if (auto equal = known.lock(); equal && equal->pattern() == regex->pattern()) {
    return equal;
  }
  regex = withRationedStates(std::move(regex));
  known = regex;
  return regex;
}

}  // namespace

std::shared_ptr<const RE2> compileRegex(const std::string& pattern) {
  auto regex = std::make_shared<const RE2>(JavaRegex(pattern).translate(), RE2::Quiet);
  if (!regex->ok()) {
    refuseRegex(pattern, regex->error());
  }
  return chargedRegex(std::move(regex));
}

std::shared_ptr<const RE2> chargedRegex(std::shared_ptr<const RE2> regex) {
  expression::WorkScope::throwIfStopped();
  const auto bytes = bytesWithoutStates(*regex);
  return expression::charged(sharedRegex(std::move(regex)), bytes);
}

bool matchRegex(const RE2& regex, std::string_view text, RE2::Anchor anchor,
                std::span<re2::StringPiece> groups, std::size_t from) {
  const std::uint64_t steps = (text.size() - from) * regex.ProgramSize();
  if (steps > kMaxRegexSteps) {
    fail(ErrorKind::ResourceLimit,
         "A pattern of size {} on a text of {} bytes is past the limit of {} for the product of the two",
         regex.ProgramSize(), text.size(), kMaxRegexSteps);
  }
  if (steps > kRegexStepsWithoutStop) {
    expression::WorkScope::throwIfStopped();
  }
  return regex.Match({text.data(), text.size()}, from, text.size(), anchor, groups.data(),
                     static_cast<int>(groups.size()));
}

std::size_t checkedGroup(const RE2& regex, std::int64_t group) {
  if (group < 0 || group > regex.NumberOfCapturingGroups()) {
    fail(ErrorKind::InvalidInput, "The pattern [{}] has no group {}", excerpt(regex.pattern()), group);
  }
  return group;
}

}  // namespace henge
