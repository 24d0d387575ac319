// Stored or computed values, spelled as an event's are, so that they become rows by the same rules.
#pragma once

#include "ingest/format/event_sink.hpp"
#include "segment/column.hpp"

namespace henge {

class ColumnScalars {
 public:
  /// `values` are of no array type; see withArraysAsLists().
  ColumnScalars(Vector values, DictionaryPtr dictionary);

  /// Lives as long as this does, even if it is moved. A state that holds nothing has no text.
  [[nodiscard]] std::span<const Scalar> row(std::size_t at) const {
    return std::span(scalars_).first(values_.rowStart(at + 1)).subspan(values_.rowStart(at));
  }

 private:
  Scalar spell(std::size_t at);

  Vector values_;
  DictionaryPtr dictionary_;
  /// Never grows past what was reserved.
  std::vector<char> digits_;
  std::vector<Scalar> scalars_;
};

/// An array becomes a multi-value row of text.
ColumnPtr withArraysAsLists(ColumnPtr column);

}  // namespace henge
