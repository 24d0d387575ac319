// For functions that are written for one row: those on text, arrays and aggregators' states.
#pragma once

#include <functional>

#include "query/expression/node.hpp"

namespace henge::expression {

/// The arguments of one call. Each accessor is for arguments of its type that are not null.
class Row {
 public:
  explicit Row(std::span<const Batch> arguments) : arguments_(arguments), arrays_(arguments.size()) {}

  void moveTo(std::size_t row) { row_ = row; }

  [[nodiscard]] std::size_t size() const { return arguments_.size(); }
  [[nodiscard]] ValueType type(std::size_t at) const { return arguments_[at].values.type; }
  [[nodiscard]] bool isNull(std::size_t at) const { return arguments_[at].isNullAt(row_); }
  [[nodiscard]] std::int64_t integer(std::size_t at) const { return arguments_[at].values.longs[row_]; }
  [[nodiscard]] double floating(std::size_t at) const { return arguments_[at].values.doubles[row_]; }
  /// Also the bytes of a state or an array. Empty for null. Never a null pointer, which to RE2 and memmem
  /// means that nothing was found.
  [[nodiscard]] std::string_view text(std::size_t at) const {
    const auto bytes = arguments_[at].textAt(row_);
    return bytes.empty() ? "" : bytes;
  }
  /// Empty for null.
  [[nodiscard]] const std::vector<Value>& array(std::size_t at) const;
  /// Any argument. An array is its bytes.
  [[nodiscard]] Value value(std::size_t at) const { return arguments_[at].valueAt(row_); }

 private:
  struct Decoded {
    std::uint32_t id = kNullId;
    std::vector<Value> elements;
  };

  std::span<const Batch> arguments_;
  std::size_t row_ = 0;
  mutable std::vector<Decoded> arrays_;
};

/// Gives null or a value of the result's type, an array as encodeArray's bytes. An Error fails that row.
/// It is called from many threads.
using RowFunction = std::function<Value(const Row&)>;

enum class Nulls : std::uint8_t {
  Propagate,  ///< A null argument makes the result null, without a call.
  Pass,
};

/// `name` is for error messages.
NodePtr rowWise(std::string_view name, ValueType result, std::vector<NodePtr> arguments, RowFunction function,
                Nulls nulls = Nulls::Propagate);

/// Druid's booleans are the longs 1 and 0.
inline Value truthValue(bool holds) {
  return std::int64_t{holds};
}

}  // namespace henge::expression
