// What bounds the memory and the time that an expression can take. docs/expressions.md states these.
#pragma once

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace henge::expression {

inline constexpr std::size_t kMaxSourceBytes = kMiB;
/// Parsing, binding, evaluating and sending an expression all recurse.
inline constexpr std::size_t kMaxDepth = 500;
inline constexpr std::size_t kMaxTerms = 50'000;
/// Of the copies of virtual columns that take the place of their names in one query.
inline constexpr std::size_t kMaxInlinedBytes = 64 * kMiB;

/// Of all texts and arrays that one expression computes from literals alone.
inline constexpr std::size_t kMaxConstantBytes = 64 * kMiB;

/// Of one text or array that a function gives.
inline constexpr std::size_t kMaxValueBytes = 4 * kMiB;
/// Of one array that a function lengthens or splits from text.
inline constexpr std::size_t kMaxArrayElements = 500'000;
/// Of all texts and arrays computed for one block of rows.
inline constexpr std::size_t kMaxBlockBytes = 256 * kMiB;
/// Elements and combinations that lambdas and multi-value rows go through for one block of rows.
inline constexpr std::size_t kMaxBlockElements = 8 * kMiB;
/// Of the distinct values that one expression gives for one table.
inline constexpr std::size_t kMaxDictionaryBytes = 512 * kMiB;

/// For a function to call before it builds a value that may be far larger than its arguments.
inline void checkValueBytes(std::size_t bytes) {
  if (bytes > kMaxValueBytes) {
    fail(ErrorKind::ResourceLimit, "The result would exceed the limit of {} MiB", kMaxValueBytes / kMiB);
  }
}

inline void checkElementCount(std::size_t elements) {
  if (elements > kMaxArrayElements) {
    fail(ErrorKind::ResourceLimit, "The array would exceed the limit of {} elements", kMaxArrayElements);
  }
}

}  // namespace henge::expression
