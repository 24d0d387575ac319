#include "ingest/source/kinds/glob.hpp"

#include <re2/re2.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ingest/source/kinds/kinds.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxExpansions = 10'000;
constexpr std::size_t kMaxGlobBytes = 65'536;
constexpr std::size_t kMaxExpandedBytes = 16 * kMiB;

void checkGlobSize(std::string_view pattern) {
  if (pattern.size() > kMaxGlobBytes) {
    fail(ErrorKind::ResourceLimit, "A path or glob may have {} bytes at most", kMaxGlobBytes);
  }
}

[[noreturn]] void failAsNoGlob(std::string_view pattern) {
  fail(ErrorKind::InvalidInput, "[{}] is not a valid glob; check its brackets and braces", excerpt(pattern));
}

/// The first `wanted` that is neither escaped nor within braces that open in the text.
std::size_t findAtTopLevel(std::string_view text, char wanted) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == wanted && depth == 0) {
      return at;
    }
    depth += text[at] == '{' ? 1 : 0;
    depth -= text[at] == '}' && depth > 0 ? 1 : 0;
  }
  return std::string_view::npos;
}

/// `members` is what stands between the brackets.
std::string regexOfClass(std::string_view members) {
  const bool isNegated = members.starts_with('!') || members.starts_with('^');
  std::string regex = isNegated ? "[^/" : "[";
  for (const char& letter : members.substr(isNegated ? 1 : 0)) {
    regex += letter == '-' ? "-" : RE2::QuoteMeta({&letter, 1});
  }
  return regex + "]";
}

std::string regexOfGlob(std::string_view pattern) {
  checkGlobSize(pattern);
  std::string regex = "(?s)";
  std::size_t openBraces = 0;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char letter = pattern[at];
    if (pattern.substr(at).starts_with("**")) {
      regex += ".*";
      ++at;
    } else if (letter == '*' || letter == '?') {
      regex += letter == '*' ? "[^/]*" : "[^/]";
    } else if (letter == '[') {
      const auto end = pattern.find(']', at);
      if (end == std::string_view::npos) {
        failAsNoGlob(pattern);
      }
      regex += regexOfClass(pattern.substr(at + 1, end - at - 1));
      at = end;
    } else if (letter == '{') {
      regex += "(?:";
      ++openBraces;
    } else if (openBraces > 0 && (letter == ',' || letter == '}')) {
      regex += letter == ',' ? "|" : ")";
      openBraces -= letter == '}' ? 1 : 0;
    } else {
      at += letter == '\\' ? 1 : 0;
      regex += RE2::QuoteMeta(pattern.substr(at, 1));
    }
  }
  return regex;
}

}  // namespace

Glob::Glob(std::string_view pattern) : regex_(std::make_shared<const RE2>(regexOfGlob(pattern), RE2::Quiet)) {
  if (!regex_->ok()) {
    failAsNoGlob(pattern);
  }
}

bool Glob::matches(std::string_view path) const {
  return RE2::FullMatch(path, *regex_);
}

std::vector<std::string> splitGlobs(std::string_view list) {
  std::vector<std::string> globs;
  while (true) {
    const auto comma = findAtTopLevel(list, ',');
    globs.emplace_back(list.substr(0, comma));
    if (comma == std::string_view::npos) {
      return globs;
    }
    list.remove_prefix(comma + 1);
  }
}

std::vector<std::string> BraceExpander::expand(const std::string& pattern) {
  checkGlobSize(pattern);
  std::vector<std::string> expanded;
  std::vector<std::string> waiting{pattern};
  while (!waiting.empty()) {
    if (expanded.size() + waiting.size() > kMaxExpansions) {
      fail(ErrorKind::ResourceLimit, "A path may stand for {} others at most", kMaxExpansions);
    }
    auto next = std::move(waiting.back());
    waiting.pop_back();
    const auto open = findAtTopLevel(next, '{');
    if (open == std::string::npos) {
      checkFileCount(++patterns_);
      expanded.push_back(std::move(next));
      continue;
    }
    const auto rest = next.substr(open + 1);
    const auto close = findAtTopLevel(rest, '}');
    if (close == std::string::npos) {
      failAsNoGlob(pattern);
    }
    for (const auto& choice : splitGlobs(rest.substr(0, close))) {
      waiting.push_back(next.substr(0, open) + choice + rest.substr(close + 1));
      writtenBytes_ += waiting.back().size();
      if (writtenBytes_ > kMaxExpandedBytes) {
        fail(ErrorKind::ResourceLimit,
             "With their braces written out, a source's paths may have {} MiB at most",
             kMaxExpandedBytes / kMiB);
      }
    }
  }
  return expanded;
}

}  // namespace henge
