// Writing and reading the checksummed stretches that a segment file is made of.
#pragma once

#include <atomic>
#include <string>

#include "segment/format/layout.hpp"
#include "segment/verification_period.hpp"

namespace henge::format {

Section appendSection(ByteWriter& file, std::string_view bytes);

std::string compressLz4(std::string_view raw);

/// The period in which a section was last checked, or zero.
using VerifiedMark = std::atomic<std::uint32_t>;

/// A mapped segment. Thread-safe.
class SegmentFile {
 public:
  /// `name` is for error messages.
  SegmentFile(Blob bytes, std::string name) : bytes_(std::move(bytes)), name_(std::move(name)) {}

  /// Throws Corrupt if the section is out of bounds or does not match its checksum.
  [[nodiscard]] std::string_view read(const Section& section) const;

  /// The same, but checks only once in a period.
  [[nodiscard]] std::string_view read(const Section& section, VerifiedMark& verified) const {
    const auto period = currentVerificationPeriod.load(std::memory_order_relaxed);
    if (verified.load(std::memory_order_relaxed) != period) {
      std::ignore = read(section);
      verified.store(period, std::memory_order_relaxed);
    }
    return {bytes_.bytes().data() + section.offset, section.size};
  }

  /// `compressed` must fill `raw` exactly.
  void decompress(std::string_view compressed, std::span<char> raw) const;

  [[noreturn]] void failDamaged(std::string_view problem) const;

 private:
  Blob bytes_;
  std::string name_;
};

using SegmentFilePtr = std::shared_ptr<const SegmentFile>;

template <class T>
std::span<const T> asArray(std::string_view bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

}  // namespace henge::format
