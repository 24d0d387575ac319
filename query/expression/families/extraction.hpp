// Builds the calls that dimension specs and filters share. The functions are in extraction.cpp and
// value_tests.cpp.
#pragma once

#include "query/filter/conditions.hpp"

namespace henge::extraction {

/// Numbers as their column's type writes them, and an array as a multi-value row.
inline Expr asText(Expr subject) {
  return Expr::call("as_text", {std::move(subject)});
}

/// Which values stay. `test` is one of conditions.hpp's tests on single values.
struct Sieve {
  Expr test;
  bool keepsPassing = true;
  bool keepsNull = false;
};

inline Expr sieveCall(std::string_view function, Sieve sieve) {
  auto& arguments = sieve.test.arguments;
  arguments.insert(arguments.begin() + 1,
                   {Expr::literal(std::int64_t{sieve.keepsPassing}),
                    Expr::literal(std::int64_t{sieve.keepsNull}), Expr::literal(sieve.test.name)});
  return Expr::call(function, std::move(arguments));
}

/// The test's subject as text, with null in the place of each value that fails.
inline Expr nullUnless(Expr test) {
  return sieveCall("null_unless", {std::move(test)});
}

/// The test's subject as text, without the other values. A row that is left with none is null.
inline Expr keepValues(Sieve sieve) {
  return sieveCall("keep_values", std::move(sieve));
}

/// Keeps the listed values, of which null may be one, or else the others.
inline Expr keepListed(Expr subject, std::vector<Value> values, bool keepsListed) {
  const bool listsNull = std::erase(values, Value()) > 0;
  return keepValues({conditions::oneOf(std::move(subject), values), keepsListed, keepsListed == listsNull});
}

inline Expr keepPrefixed(Expr subject, const std::string& prefix) {
  // No UTF-8 text holds this byte, so all that begin with the prefix lie below.
  return keepValues({conditions::within(std::move(subject), {prefix}, {prefix + '\xFF'})});
}

}  // namespace henge::extraction
