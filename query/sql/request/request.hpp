// A statement as a client sends it, over HTTP or JDBC.
#pragma once

#include <map>

#include "query/sql/type.hpp"

namespace henge::sql {

/// Values are coerced as in JSON, so "true" and "100" may be text. Unknown keys are ignored.
using Context = std::map<std::string, Value>;

/// What stands for a question mark. Its value is converted to its type when the query's zone is known.
struct Parameter {
  /// An array's element type may be left as Null, and is then that of its elements.
  Type type{};
  /// A time is text, or the milliseconds since 1970 that a clock in the query's zone shows.
  Value value{};
  /// Of an array that is not null.
  std::optional<std::vector<Value>> elements{};
};

struct Request {
  std::string text{};
  /// A SET in the text takes precedence.
  Context context{};
  /// Without them the statement is only described, and its plan must not be run.
  std::optional<std::vector<Parameter>> parameters{};
};

}  // namespace henge::sql
