// The arguments that one form of a function takes, written as errors show them:
//
//   "text, integer[, constant text]"      "number, ..."
//
// signature.cpp lists the words. Any other is the name of a complex type. NULL suits them all.
#pragma once

#include "query/sql/functions/building.hpp"

namespace henge::sql::functions {

class Signature {
 public:
  enum class Fit : std::uint8_t { None, Converted, Exact };

  /// Implicit, so that a family can list its forms as text. The text must outlive it.
  Signature(const char* text);

  [[nodiscard]] std::string_view text() const { return text_; }

  [[nodiscard]] Fit fitOf(std::span<const Typed> arguments) const;

  /// Converts arguments that fit, and evaluates those that must be constant. False if one of those is null
  /// and may not be left out, as a parameter is while its statement is described.
  bool convert(std::span<Typed> arguments, const Settings& settings) const;

 private:
  struct Parameter {
    std::string_view word;
    bool isConstant = false;
  };

  [[nodiscard]] const Parameter& parameterAt(std::size_t at) const {
    return parameters_[std::min(at, parameters_.size() - 1)];
  }

  std::string_view text_;
  std::vector<Parameter> parameters_;
  std::size_t required_ = 0;
  bool repeats_ = false;
};

}  // namespace henge::sql::functions
