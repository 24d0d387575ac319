// Finds the letters that may end a cell, 64 bytes at a time. Not thread-safe.
#pragma once

#include <array>

#include "base/bytes.hpp"

namespace henge {

/// A mark is a quote, a line end, or the first letter of the delimiter.
class MarkFinder {
 public:
  MarkFinder(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) { lookAt(0); }

  /// The place of the first mark from `at` on, or else the size of the text.
  std::size_t next(std::size_t at) {
    for (; at < text_.size(); at = start_ + kWindowBytes) {
      if (at - start_ >= kWindowBytes) {
        lookAt(at);
      }
      if (const auto ahead = marks_ >> (at - start_); ahead != 0) {
        return at + std::countr_zero(ahead);
      }
    }
    return text_.size();
  }

 private:
  static constexpr std::size_t kWindowBytes = 64;

  void lookAt(std::size_t start) {
    start_ = start;
    if (text_.size() - start >= kWindowBytes) {
      marks_ = marksIn(text_.data() + start);
      return;
    }
    std::array<char, kWindowBytes> last{};
    const auto size = text_.copy(last.data(), last.size(), start);
    marks_ = marksIn(last.data()) & ((std::uint64_t{1} << size) - 1);
  }

  /// The compiler turns the comparisons into vector instructions that every processor has.
  [[nodiscard]] std::uint64_t marksIn(const char* window) const {
    std::array<char, kWindowBytes> isMark{};
    for (std::size_t at = 0; at < kWindowBytes; ++at) {
      const auto is = [letter = window[at]](char mark) { return letter == mark ? 1 : 0; };
      isMark[at] = static_cast<char>(is(delimiter_) | is('"') | is('\n') | is('\r'));
    }
    // The product has the low bits of eight bytes side by side in its top byte.
    constexpr std::uint64_t kGatherBits = 0x0102'0408'1020'4080;
    std::uint64_t marks = 0;
    for (std::size_t at = 0; at < kWindowBytes; at += 8) {
      marks |= (loadUnaligned<std::uint64_t>(&isMark[at]) * kGatherBits) >> 56U << at;
    }
    return marks;
  }

  std::string_view text_;
  char delimiter_;
  /// A bit for each byte of the window that begins at `start_`.
  std::uint64_t marks_ = 0;
  std::size_t start_ = 0;
};

}  // namespace henge
