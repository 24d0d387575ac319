#include "ingest/build/spilled_table.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "base/error.hpp"
#include "segment/kernels.hpp"

namespace henge {
namespace {

/// Calls visit(Narrow{}) with the unsigned type of that many bytes.
template <class Visit>
void withWidth(std::size_t bytes, Visit visit) {
  switch (bytes) {
    case 1:
      return visit(std::uint8_t{});
    case 2:
      return visit(std::uint16_t{});
    case 4:
      return visit(std::uint32_t{});
    default:
      return visit(std::uint64_t{});
  }
}

/// Whole numbers as their distances from a base.
class NarrowArray {
 public:
  template <class T>
  static void write(ByteWriter& out, const Buffer<T>& values, std::uint64_t least, std::uint64_t most) {
    const auto width = std::bit_ceil<std::size_t>((std::bit_width(most - least) + 7) / 8);
    out.varint(least);
    out.varint(width);
    withWidth(width, [&]<class Narrow>(Narrow) {
      Buffer<Narrow> distances(values.size());
      std::ranges::transform(values, distances.begin(), [least](T value) { return value - least; });
      out.sized(asBytes<Narrow>(distances));
    });
  }

  explicit NarrowArray(ByteReader& in) : base_(in.varint()), width_(in.varint()), bytes_(in.sized()) {}

  [[nodiscard]] std::size_t size() const { return bytes_.size() / width_; }

  template <class T>
  [[nodiscard]] Buffer<T> read(std::size_t first, std::size_t count) const {
    Buffer<T> values(count);
    withWidth(width_, [&, base = static_cast<T>(base_), to = values.data()]<class Narrow>(Narrow) {
      const auto* from = bytes_.data() + (first * sizeof(Narrow));
      for (std::size_t at = 0, end = count; at < end; ++at) {
        to[at] = static_cast<T>(base + std::uint64_t{loadUnaligned<Narrow>(from + (at * sizeof(Narrow)))});
      }
    });
    return values;
  }

 private:
  std::uint64_t base_;
  std::size_t width_;
  std::string_view bytes_;
};

void writeSpilledValues(ByteWriter& out, const Vector& values, const Dictionary& dictionary) {
  if (values.longs.empty()) {
    NarrowArray::write(out, values.ids, kNullId, dictionary.size() - 1);
  } else {
    const auto [least, most] = kernels::extremes(values.longs);
    NarrowArray::write(out, values.longs, least, most);
  }
  out.sized(asBytes<double>(values.doubles));
  out.sized(asBytes<std::uint8_t>(values.nulls));
  NarrowArray::write(out, values.rowEnds, 0, values.valueCount());
}

void writeSpilledDictionary(ByteWriter& out, const Dictionary& dictionary) {
  Buffer<std::uint32_t> lengths(dictionary.size());
  for (std::uint32_t id = 0; id < dictionary.size(); ++id) {
    lengths[id] = dictionary[id].size();
  }
  out.fixed(dictionary.isSorted());
  NarrowArray::write(out, lengths, 0, std::ranges::max(lengths));
  // The entries lie end to end.
  out.sized({dictionary[kNullId].begin(), dictionary[dictionary.size() - 1].end()});
}

template <class T>
Buffer<T> readPlainArray(std::string_view bytes, std::size_t first, std::size_t count) {
  Buffer<T> values(count);
  bytes.copy(reinterpret_cast<char*>(values.data()), count * sizeof(T), first * sizeof(T));
  return values;
}

class SpilledColumn final : public Column {
 public:
  /// The members are read in the order in which they were written.
  SpilledColumn(Blob file, ByteReader& in, std::size_t rows)
      : Column(in.fixed<ColumnShape>(), rows),
        file_(std::move(file)),
        integers_(in),
        doubles_(in.sized()),
        nulls_(in.sized()),
        rowEnds_(in),
        isSorted_(in.fixed<bool>()),
        lengths_(in),
        texts_(in.sized()) {}

  [[nodiscard]] Vector readAll() const override { return readRows(0, rows()); }

  [[nodiscard]] Vector read(const Selection& selection) const override {
    Buffer<std::uint32_t> selected;
    selection.appendRows(selected);
    return take(selected);
  }

  [[nodiscard]] Vector take(std::span<const std::uint32_t> picked) const override {
    if (picked.empty()) {
      return {.type = type()};
    }
    const auto [first, last] = std::ranges::minmax(picked);
    Buffer<std::uint32_t> places(picked.size());
    std::ranges::transform(picked, places.begin(), [from = first](auto row) { return row - from; });
    return readRows(first, last + 1 - first).take(places);
  }

  [[nodiscard]] std::size_t valueCount() const override { return std::max(rows(), integers_.size()); }

  [[nodiscard]] DictionaryPtr dictionary() const override {
    if (!isNumeric(type())) {
      std::call_once(decoding_, [&] { dictionary_ = readDictionary(); });
    }
    return dictionary_;
  }

 private:
  [[nodiscard]] Vector readRows(std::size_t first, std::size_t count) const {
    Vector values{.type = type()};
    if (rowEnds_.size() > 0) {
      values.rowEnds = rowEnds_.read<std::uint32_t>(first, count);
      first = first == 0 ? 0 : rowEnds_.read<std::uint32_t>(first - 1, 1)[0];
      for (auto& end : values.rowEnds) {
        end -= first;
      }
      count = values.rowEnds.back();
    }
    if (type() == ValueType::Long) {
      values.longs = integers_.read<std::int64_t>(first, count);
    } else if (isFloating(type())) {
      values.doubles = readPlainArray<double>(doubles_, first, count);
    } else {
      values.ids = integers_.read<std::uint32_t>(first, count);
    }
    if (!nulls_.empty()) {
      values.nulls = readPlainArray<std::uint8_t>(nulls_, first, count);
    }
    return values;
  }

  [[nodiscard]] DictionaryPtr readDictionary() const {
    Dictionary::Storage storage{readPlainArray<char>(texts_, 0, texts_.size())};
    const auto lengths = lengths_.read<std::uint32_t>(0, lengths_.size());
    storage.offsets.resize(lengths.size() + 1);
    std::partial_sum(lengths.begin(), lengths.end(), storage.offsets.begin() + 1);
    return Dictionary::of(std::move(storage), isSorted_);
  }

  Blob file_;
  NarrowArray integers_;
  std::string_view doubles_;
  std::string_view nulls_;
  NarrowArray rowEnds_;
  bool isSorted_;
  NarrowArray lengths_;
  std::string_view texts_;
  mutable std::once_flag decoding_;
  mutable DictionaryPtr dictionary_;
};

}  // namespace

std::string encodeSpilled(const Table& table) {
  const auto noTexts = Dictionary::of({}, true);
  ByteWriter out;
  out.varint(table.rows);
  for (const auto& [name, column] : table.columns) {
    const auto dictionary = isNumeric(column->type()) ? noTexts : column->dictionary();
    out.sized(name);
    out.fixed(column->shape());
    writeSpilledValues(out, column->readAll(), *dictionary);
    writeSpilledDictionary(out, *dictionary);
  }
  out.fixed(checksum(out.bytes()));
  return out.take();
}

Table openSpilled(const Blob& bytes) {
  const auto body = bytes.bytes().substr(0, bytes.size() - sizeof(std::uint32_t));
  if (ByteReader(bytes.bytes().substr(body.size())).fixed<std::uint32_t>() != checksum(body)) {
    fail(ErrorKind::Corrupt, "Rows that were set aside on disk came back damaged");
  }
  ByteReader in(body);
  Table table{in.varint()};
  while (in.remaining() > 0) {
    std::string name(in.sized());
    table.columns.push_back({std::move(name), std::make_shared<const SpilledColumn>(bytes, in, table.rows)});
  }
  return table;
}

}  // namespace henge
