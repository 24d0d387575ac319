#include "query/filter/like_pattern.hpp"

#include <span>

#include "base/text.hpp"
#include "query/filter/regex.hpp"

namespace henge {
namespace {

class LikePattern final : public Predicate {
 public:
  LikePattern(std::string_view pattern, std::string_view escape) {
    std::string regex = "(?s)";
    for (auto rest = pattern; !rest.empty(); rest.remove_prefix(1)) {
      const bool escaped = !escape.empty() && rest.starts_with(escape) && rest.size() > escape.size();
      rest.remove_prefix(escaped ? escape.size() : 0);
      if (!escaped && (rest[0] == '%' || rest[0] == '_')) {
        regex += RE2::QuoteMeta(pieces_.back()) + (rest[0] == '%' ? ".*" : ".");
        hasUnderscore_ = hasUnderscore_ || rest[0] == '_';
        pieces_.emplace_back();
      } else {
        pieces_.back() += rest[0];
      }
    }
    if (!hasUnderscore_) {
      return;
    }
    auto compiled = std::make_shared<const RE2>(regex + RE2::QuoteMeta(pieces_.back()), RE2::Quiet);
    if (!compiled->ok()) {
      fail(ErrorKind::InvalidInput, "The pattern [{}] is too long", excerpt(pattern));
    }
    regex_ = chargedRegex(std::move(compiled));
  }

  [[nodiscard]] bool matches(std::string_view text) const override {
    if (regex_) {
      return matchRegex(*regex_, text, RE2::ANCHOR_BOTH);
    }
    if (pieces_.size() == 1 || !text.starts_with(pieces_.front())) {
      return text == pieces_.front();
    }
    text.remove_prefix(pieces_.front().size());
    for (const auto& piece : std::span(pieces_).subspan(1, pieces_.size() - 2)) {
      const auto found = findPart(text, piece);
      if (found == std::string_view::npos) {
        return false;
      }
      text.remove_prefix(found + piece.size());
    }
    return text.ends_with(pieces_.back());
  }

  [[nodiscard]] std::vector<Range> matchingIds(const Dictionary& dictionary) const override {
    const auto& prefix = pieces_.front();
    if (!dictionary.isSorted() || prefix.empty()) {
      return Predicate::matchingIds(dictionary);
    }
    std::vector<Range> ranges;
    for (auto id = dictionary.lowerBound(prefix);
         id < dictionary.size() && dictionary[id].starts_with(prefix); ++id) {
      if (matches(dictionary[id])) {
        appendIds(ranges, {id, id + 1});
      }
    }
    return ranges;
  }

 private:
  [[nodiscard]] std::string_view requiredPart() const override {
    return *std::ranges::max_element(pieces_, {}, &std::string::size);
  }

  /// The literal text between wildcards.
  std::vector<std::string> pieces_{1};
  bool hasUnderscore_ = false;
  std::shared_ptr<const RE2> regex_;
};

}  // namespace

std::unique_ptr<const Predicate> makeLikePattern(const std::vector<Value>& arguments) {
  return std::make_unique<const LikePattern>(std::get<std::string>(arguments.at(0)),
                                             std::get<std::string>(arguments.at(1)));
}

}  // namespace henge
