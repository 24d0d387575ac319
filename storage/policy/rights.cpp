#include "storage/policy/rights.hpp"

#include <algorithm>
#include <array>

namespace henge {

std::string_view nameOf(Right right) {
  constexpr std::array kNames{"read", "write", "admin"};
  return kNames.at(static_cast<std::size_t>(right));
}

std::string_view nameOf(Privilege privilege) {
  constexpr std::array kNames{"monitor", "sources", "javascript"};
  return kNames.at(static_cast<std::size_t>(privilege));
}

NamePatterns NamePatterns::read(const JsonField& field) {
  NamePatterns names;
  for (const auto& item : field.items()) {
    const auto& pattern = names.patterns.emplace_back(item.text());
    if (pattern.empty() || pattern != trim(pattern) || pattern.find('*') < pattern.size() - 1) {
      item.reject(fmt::format("must be a name, or its beginning and a star, not [{}]", excerpt(pattern)));
    }
  }
  return names;
}

bool NamePatterns::matches(std::string_view name) const {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
  });
}

bool NamePatterns::matchesAll() const {
  return std::ranges::count(patterns, "*") > 0;
}

bool Rights::allow(Right right, std::string_view datasource) const {
  return admin.matches(datasource) || (right == Right::Read && read.matches(datasource)) ||
         (right == Right::Write && write.matches(datasource));
}

}  // namespace henge
