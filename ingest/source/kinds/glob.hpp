// Patterns of paths, as Java and Hadoop write them. Errors are InvalidInput.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace re2 {
class RE2;
}

namespace henge {

/// Has * and ? within a name, ** across names, [a-z], [!a-z] or [^a-z], {a,b}, and \ before a literal.
class Glob {
 public:
  explicit Glob(std::string_view pattern);

  [[nodiscard]] bool matches(std::string_view path) const;

 private:
  std::shared_ptr<const re2::RE2> regex_;
};

/// Splits at the commas that are outside braces.
std::vector<std::string> splitGlobs(std::string_view list);

/// For all the paths of one source, which share its limits. Throws ResourceLimit past those.
class BraceExpander {
 public:
  /// One pattern for each choice of alternatives, since an alternative may hold a slash.
  std::vector<std::string> expand(const std::string& pattern);

 private:
  std::size_t patterns_ = 0;
  /// Also of those that still had braces, so that this bounds the time as well.
  std::size_t writtenBytes_ = 0;
};

}  // namespace henge
