// A way to values within an event. JSONPath, jq and lists of keys all become one.
#pragma once

#include <memory>
#include <optional>

#include "ingest/format/event_sink.hpp"

namespace re2 {
class RE2;
}

namespace henge {

struct PathFilter;

struct PathStep {
  enum class Kind : std::uint8_t { Member, Items, Slice, All, Filter };

  Kind kind = Kind::Member;
  std::string name{};
  /// The items, or where a slice starts and ends. Negative ones count from the end.
  std::vector<std::int64_t> indexes{};
  std::shared_ptr<const PathFilter> filter{};
  /// It is taken at every depth.
  bool descends = false;

  [[nodiscard]] bool findsOne() const {
    return !descends && (kind == Kind::Member || (kind == Kind::Items && indexes.size() == 1));
  }
};

enum class PathFunction : std::uint8_t { Length, Min, Max, Sum, Average, Deviation };

struct JsonPath {
  std::vector<PathStep> steps{};
  std::optional<PathFunction> function{};
  /// Its value is the list of what it finds, and not the first of that.
  bool givesList = false;
};

struct PathOperand {
  enum class Kind : std::uint8_t { Constant, FromItem, FromEvent };

  Kind kind = Kind::Constant;
  /// Each of its steps finds one value.
  JsonPath path{};
  Scalar::Kind constantKind = Scalar::Kind::Null;
  std::string constant{};
};

struct PathFilter {
  enum class Kind : std::uint8_t { Any, Every, Not, Exists, Equal, Less, LessOrEqual, Matches };

  Kind kind = Kind::Exists;
  std::vector<PathFilter> parts{};
  /// Equal holds if the first equals any other.
  std::vector<PathOperand> operands{};
  std::shared_ptr<const re2::RE2> regex{};
};

// Both throw InvalidInput, and name what they do not support.
JsonPath parseJsonPath(std::string_view text);
JsonPath parseJqPath(std::string_view text);

}  // namespace henge
