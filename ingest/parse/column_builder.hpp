// Appends input values to one column, converting them as Druid does. Not thread-safe.
#pragma once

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

/// For what is not plainly a number: " 12 ", "1,234" and booleans.
std::string tidyNumber(const Scalar& value);

/// With the same ids, so a text may be there twice.
DictionaryPtr respelled(const Dictionary& texts, const std::function<std::string(std::string_view)>& respell);

/// The type that JSON spells. Whatever is in a list is text.
ValueType typeAsSpelled(std::span<const Scalar> values);

/// A column for each type that JSON can spell.
std::vector<ColumnRule> spelledColumns();

/// 1 or 0. Null unless the values are one boolean.
std::optional<Scalar> booleanAsLong(std::span<const Scalar> values);

class ColumnBuilder {
 public:
  explicit ColumnBuilder(const ColumnRule& rule) : rule_(rule), values_{.type = rule.type} {}

  /// Adds nulls until the column has that many rows.
  void padTo(std::size_t rows) {
    while (rows_ < rows) {
      appendNull();
    }
  }

  /// Adds one row. False if it does not fit the type, and null was added instead.
  bool append(std::span<const Scalar> values);

  [[nodiscard]] ValueType type() const { return values_.type; }
  [[nodiscard]] std::size_t rows() const { return rows_; }

  /// Leaves the builder empty.
  ColumnPtr take();

 private:
  void appendNull();
  void appendFindingType(std::span<const Scalar> values);
  void appendCut(const Scalar& value);
  void appendTexts(std::span<const Scalar> values);
  bool appendNumber(const Scalar& value);
  bool appendState(const Scalar& value);
  std::uint32_t hold(const Scalar& value);
  void internHeld();

  ColumnRule rule_;
  Vector values_;
  DictionaryBuilder dictionary_;
  /// Texts wait here to be looked up many at a time, so that their cache misses overlap. The ids past the
  /// first `interned_` refer to this.
  std::shared_ptr<Dictionary::Storage> held_ = std::make_shared<Dictionary::Storage>();
  std::size_t interned_ = 0;
  std::size_t rows_ = 0;
  /// The type that holds all values so far, if the rule finds one.
  std::optional<ValueType> found_;
  bool hasWideLong_ = false;
  bool hasBoolean_ = false;
};

}  // namespace henge
