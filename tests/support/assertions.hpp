// Catch2, taught to print Henge's values and to match its errors. Every test includes this.
#pragma once

#include <string>
#include <utility>

#include <catch2/catch.hpp>

#include "base/error.hpp"
#include "base/iso_time.hpp"
#include "base/value.hpp"

template <>
struct Catch::StringMaker<henge::Timestamp> {
  static std::string convert(henge::Timestamp time) { return henge::formatTime(time); }
};

template <>
struct Catch::StringMaker<henge::Interval> {
  static std::string convert(const henge::Interval& interval) { return henge::formatInterval(interval); }
};

template <>
struct Catch::StringMaker<henge::Value> {
  static std::string convert(const henge::Value& value) {
    return std::visit(henge::Overloaded{[](std::monostate) { return std::string("null"); },
                                        [](double number) { return henge::formatFloating(number); },
                                        [](const auto& other) { return Detail::stringify(other); }},
                      value);
  }
};

namespace henge::test {

class ErrorMatcher final : public Catch::MatcherBase<Error> {
 public:
  ErrorMatcher(ErrorKind kind, std::string phrase) : kind_(kind), phrase_(std::move(phrase)) {}

  bool match(const Error& error) const override {
    return error.kind() == kind_ && std::string_view(error.what()).find(phrase_) != std::string_view::npos;
  }
  std::string describe() const override {
    return fmt::format("is of kind {} and says [{}]", static_cast<int>(kind_), phrase_);
  }

 private:
  ErrorKind kind_;
  std::string phrase_;
};

}  // namespace henge::test

/// The expression throws an Error of that kind, whose message contains the phrase.
#define CHECK_FAILS(expression, kind, phrase)      \
  CHECK_THROWS_MATCHES(expression, ::henge::Error, \
                       ::henge::test::ErrorMatcher(::henge::ErrorKind::kind, phrase))
