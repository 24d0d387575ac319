// The blob holds the number of entries, where each starts, then each one's key and value.
#include "query/expression/lookup_table.hpp"

#include <ranges>

#include "base/text.hpp"

namespace henge {

Blob LookupTable::encode(const Entries& entries) {
  ByteWriter index;
  ByteWriter texts;
  index.fixed(static_cast<std::uint32_t>(entries.size()));
  for (const auto& [key, value] : entries) {
    index.fixed(static_cast<std::uint32_t>(((entries.size() + 1) * sizeof(std::uint32_t)) + texts.size()));
    texts.sized(key);
    texts.fixed(value.has_value());
    texts.sized(value.value_or(""));
  }
  return Blob(index.take() + texts.take());
}

LookupTable::LookupTable(Blob encoded)
    : encoded_(std::move(encoded)), size_(ByteReader(encoded_.bytes()).fixed<std::uint32_t>()) {}

LookupTable LookupTable::of(const Expr& lookup) {
  if (lookup.data.size() == 0) {
    fail(ErrorKind::InvalidInput, "There is no lookup [{}]", excerpt(lookup.name));
  }
  return LookupTable(lookup.data);
}

ByteReader LookupTable::readerAt(std::uint32_t entry) const {
  const auto bytes = encoded_.bytes();
  const auto start = ByteReader(bytes.substr((entry + 1) * sizeof(std::uint32_t))).fixed<std::uint32_t>();
  return ByteReader(bytes.substr(start));
}

std::optional<std::uint32_t> LookupTable::find(std::string_view key) const {
  const auto entries = std::views::iota(std::uint32_t{0}, size_);
  const auto found = std::ranges::partition_point(entries, [&](auto entry) { return keyAt(entry) < key; });
  return found != entries.end() && keyAt(*found) == key ? std::optional(*found) : std::nullopt;
}

std::string_view LookupTable::keyAt(std::uint32_t entry) const {
  return readerAt(entry).sized();
}

std::optional<std::string_view> LookupTable::valueAt(std::uint32_t entry) const {
  auto in = readerAt(entry);
  in.sized();
  return in.fixed<char>() != 0 ? std::optional(in.sized()) : std::nullopt;
}

}  // namespace henge
