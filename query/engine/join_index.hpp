// Finds the rows of a join's right side that match each row of its left.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "query/plan/plan.hpp"

namespace henge {

class JoinIndex {
 public:
  /// What it may take for each row and key.
  static constexpr std::size_t kBytesPerKey = 64;

  /// Throws InvalidInput for a multi-value key. `keys` must outlive it.
  JoinIndex(const std::vector<JoinKey>& keys, const Table& right);

  /// The right rows, with those of equal keys together and in their own order.
  [[nodiscard]] const Buffer<std::uint32_t>& rows() const { return rows_; }

  /// For each left row, its matches' places in rows(). A left key is read as the type of its right one.
  [[nodiscard]] std::vector<Range> matches(const Table& left) const;

 private:
  /// Numbers the distinct values of one key from 1, after null, and then the distinct keys so far.
  struct Part {
    ValueType type = ValueType::String;
    DictionaryPtr dictionary;
    boost::unordered_flat_map<std::string_view, std::uint32_t> texts;
    boost::unordered_flat_map<std::uint64_t, std::uint32_t> numbers;
    boost::unordered_flat_map<std::uint64_t, std::uint32_t> combinations;
  };

  static Buffer<std::uint32_t> addValues(Part& part, const Column& column);
  static Buffer<std::uint32_t> findValues(const Part& part, const ColumnPtr& column);

  const std::vector<JoinKey>& keys_;
  std::vector<Part> parts_;
  Buffer<std::uint32_t> rows_;
  /// Where each key's rows begin.
  std::vector<std::uint32_t> starts_;
};

}  // namespace henge
