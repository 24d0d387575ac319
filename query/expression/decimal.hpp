// Rounding as Java does it: half up, on the shortest digits that read back as the same double. So 2.675 is
// 2.68 to two places, where printf, which rounds the binary value, gives 2.67.
#pragma once

#include <cstdint>
#include <string>

namespace henge::expression {

/// The magnitude of a finite number.
class Decimal {
 public:
  explicit Decimal(double number);

  /// Of the first digit's place: 2 for 123.
  [[nodiscard]] std::int64_t exponent() const { return point_ - 1; }

  /// Negative places lie before the point.
  [[nodiscard]] Decimal rounded(std::int64_t places) const;

  [[nodiscard]] double toDouble() const;
  /// As 123.46 and 1.23e+02, with that many digits after the point.
  [[nodiscard]] std::string fixed(std::int64_t places) const;
  [[nodiscard]] std::string scientific(std::int64_t places) const;

 private:
  /// The number is 0.digits times ten to the power of `point_`.
  std::string digits_;
  std::int64_t point_ = 1;
};

}  // namespace henge::expression
