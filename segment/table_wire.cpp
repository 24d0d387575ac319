// A table between nodes: plain arrays, and only the dictionary entries that its rows use.
#include <algorithm>

#include "base/codec.hpp"
#include "segment/dictionary_order.hpp"
#include "segment/table.hpp"

namespace henge {
namespace {

constexpr std::uint64_t kTableWireVersion = 1;

template <class T>
void writeArray(ByteWriter& out, const Buffer<T>& array) {
  out.sized(asBytes(std::span(array)));
}

template <class T>
void readArray(ByteReader& in, Buffer<T>& array) {
  const auto bytes = in.sized();
  array.resize(bytes.size() / sizeof(T));
  std::copy_n(bytes.data(), array.size() * sizeof(T), reinterpret_cast<char*>(array.data()));
}

void writeWireColumn(ByteWriter& out, const Column& column) {
  auto values = column.readAll();
  codec::write(out, values.type);
  if (!isNumeric(values.type)) {
    const auto dictionary = trimDictionary(column.dictionary(), values.ids);
    codec::write(out, dictionary->isSorted());
    out.varint(dictionary->size());
    for (std::uint32_t id = 1; id < dictionary->size(); ++id) {
      out.sized((*dictionary)[id]);
    }
  }
  values.withValues([&](auto array) { writeArray(out, values.*array); });
  writeArray(out, values.nulls);
  writeArray(out, values.rowEnds);
}

/// Whether every row can be read without leaving an array.
bool isWellFormed(const Vector& values, std::size_t rows, const Dictionary* dictionary) {
  if (values.type > ValueType::Json || values.rows() != rows) {
    return false;
  }
  const bool rowsAscend =
      !values.isMultiValue() ||
      (values.rowEnds.front() > 0 && values.rowEnds.back() == values.valueCount() &&
       std::ranges::adjacent_find(values.rowEnds, std::greater_equal()) == values.rowEnds.end());
  return rowsAscend && (values.nulls.empty() || values.nulls.size() == values.valueCount()) &&
         (values.ids.empty() || std::ranges::max(values.ids) < dictionary->size());
}

ColumnPtr readWireColumn(ByteReader& in, std::size_t rows) {
  Vector values{.type = codec::read<ValueType>(in)};
  DictionaryPtr dictionary;
  if (!isNumeric(values.type)) {
    const auto sorted = codec::read<bool>(in);
    Dictionary::Storage storage;
    for (const auto size = in.varint(); storage.size() < size;) {
      storage.append(in.sized());
    }
    dictionary = Dictionary::of(std::move(storage), sorted);
  }
  values.withValues([&](auto array) { readArray(in, values.*array); });
  readArray(in, values.nulls);
  readArray(in, values.rowEnds);
  if (!isWellFormed(values, rows, dictionary.get())) {
    fail(ErrorKind::Corrupt, "Rows arrived with a column whose parts do not fit together");
  }
  return makeColumn(std::move(values), std::move(dictionary));
}

}  // namespace

void Table::encodeTo(ByteWriter& out) const {
  out.varint(kTableWireVersion);
  out.varint(rows);
  out.varint(columns.size());
  for (const auto& [name, column] : columns) {
    out.sized(name);
    writeWireColumn(out, *column);
  }
}

Table Table::decodeFrom(ByteReader& in) {
  if (const auto version = in.varint(); version != kTableWireVersion) {
    fail(ErrorKind::Corrupt, "Rows arrived in format {}, and this node reads {}", version, kTableWireVersion);
  }
  Table table{in.varint()};
  for (auto left = in.varint(); left > 0; --left) {
    table.columns.push_back({std::string(in.sized()), readWireColumn(in, table.rows)});
  }
  return table;
}

}  // namespace henge
