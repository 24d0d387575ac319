// Patterns such as dd/MMM/yyyy:HH:mm:ss Z, with the meaning that Joda-Time gives them, and English names.
// Immutable, so safe to share between threads.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/calendar.hpp"

namespace henge {

class TimePattern {
 public:
  enum class Dialect : std::uint8_t {
    Joda,
    Icu,  ///< The letters that mean the same in ICU's SimpleDateFormat, and Q for the quarter.
  };

  enum class Reading : std::uint8_t {
    AsJoda,
    /// Refuses what Joda reads as another time than was meant, such as 24 for yyyy. As with ISO times, one
    /// that the clocks skipped moves forward by the gap.
    Careful,
  };

  /// A run of one letter, or, where the letter is zero, literal text.
  struct Part {
    char letter = 0;
    std::size_t count = 0;
    std::string text{};

    [[nodiscard]] bool isNumber() const;
  };

  static constexpr std::size_t kMaxBytes = 1000;

  /// Throws InvalidInput.
  explicit TimePattern(std::string_view pattern, Dialect dialect = Dialect::Joda);

  [[nodiscard]] std::string format(Timestamp time, const TimeZone& zone = {}) const;

  /// Null unless the whole text fits and names a time that exists. Without an offset it is in `zone`.
  [[nodiscard]] std::optional<Timestamp> parse(std::string_view text, const TimeZone& zone = {},
                                               Reading reading = Reading::AsJoda) const;

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

  /// Times within one such stretch of a wall clock are written alike. A minute at most.
  [[nodiscard]] Millis precision() const;
  /// Whether it writes any word, which another language would write differently.
  [[nodiscard]] bool hasNames() const;

 private:
  std::vector<Part> parts_;
};

/// Throws InvalidInput for a language tag, such as fr-CA, whose names of months and days are not English.
void requireEnglish(std::string_view locale);

}  // namespace henge
