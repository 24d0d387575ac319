// Appends input values to one column, converting them as Druid does. Not thread-safe.
#pragma once

#include <charconv>
#include <cmath>

#include "base/short_text.hpp"
#include "ingest/format/event_sink.hpp"
#include "ingest/spec/data_schema.hpp"

namespace henge {

struct ColumnRule {
  ValueType type = ValueType::String;
  DimensionSpec::Lists lists = DimensionSpec::Lists::Sorted;
  /// Set where a field's values are dealt out to columns of several types. Gives the type that takes them.
  ValueType (*typeFor)(std::span<const Scalar> values) = nullptr;
  /// For a State column: turns a ready-made sketch into a state, or gives null.
  std::optional<std::string> (*importState)(std::string_view text) = nullptr;
  /// For a String column: it becomes one of longs or doubles if all its values are such.
  bool findsType = false;
  std::optional<std::size_t> maxLength{};
};

/// A column for each type that JSON can spell.
std::vector<ColumnRule> spelledColumns();

class ColumnBuilder {
 public:
  explicit ColumnBuilder(const ColumnRule& rule);

  /// Adds nulls until the column has that many rows.
  void padTo(std::size_t rows) {
    while (rows_ < rows) {
      appendNull();
    }
  }

  /// Adds one row. False if it does not fit the type, and null was added instead.
  bool append(std::span<const Scalar> values) {
    if (values.size() == 1 && isPlain_ && appendAsWritten(values[0])) {
      ++rows_;
      return true;
    }
    return appendAny(values);
  }

  [[nodiscard]] ValueType type() const { return values_.type; }
  [[nodiscard]] std::size_t rows() const { return rows_; }

  /// Leaves the builder empty.
  ColumnPtr take();

 private:
  /// Takes the common value, which needs no more than copying or parsing. Adds nothing if it is another.
  bool appendAsWritten(const Scalar& value) {
    using enum Scalar::Kind;
    if (values_.type == ValueType::String) {
      if ((value.kind != Text && value.kind != Cell) ||
          value.text.size() > held_->bytes.size() - heldBytes_) {
        return false;
      }
      values_.ids.push_back(holdWithinRoom(value.text));
      return true;
    }
    if (value.kind != Number && value.kind != Cell) {
      return false;
    }
    return values_.type == ValueType::Long ? appendIfNumber(value.text, values_.longs)
                                           : appendIfNumber(value.text, values_.doubles);
  }

  template <class Number>
  static bool appendIfNumber(std::string_view text, Buffer<Number>& numbers) {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || !std::isfinite(number)) {
      return false;
    }
    numbers.push_back(number);
    return true;
  }

  std::uint32_t holdWithinRoom(std::string_view text) {
    auto* room = held_->bytes.data() + heldBytes_;
    const auto id = held_->size();
    heldBytes_ += text.size();
    held_->offsets.push_back(heldBytes_);
    copyText(text, room);
    return id;
  }

  bool appendAny(std::span<const Scalar> values);
  void appendNull();
  void appendFindingType(std::span<const Scalar> values);
  void appendCut(const Scalar& value);
  void appendTexts(std::span<const Scalar> values);
  bool appendNumber(const Scalar& value);
  bool appendState(const Scalar& value);
  std::uint32_t hold(const Scalar& value);
  std::uint32_t holdText(std::string_view text);
  void internHeld();

  ColumnRule rule_;
  /// Whether the rule asks nothing of a single value but its type, and no row has had several.
  bool isPlain_;
  Vector values_;
  DictionaryBuilder dictionary_;
  /// Texts wait here to be looked up many at a time, so that their cache misses overlap. The ids past the
  /// first `interned_` refer to this.
  std::shared_ptr<Dictionary::Storage> held_ = std::make_shared<Dictionary::Storage>();
  /// The rest of `held_->bytes` is room for more.
  std::uint32_t heldBytes_ = 0;
  std::size_t interned_ = 0;
  std::size_t rows_ = 0;
  /// The type that holds all values so far, if the rule finds one.
  std::optional<ValueType> found_;
  bool hasWideLong_ = false;
  bool hasBoolean_ = false;
};

}  // namespace henge
