#include "segment/format/dictionary_pages.hpp"

#include <algorithm>

namespace henge::format {

DictionaryLayout writeDictionary(ByteWriter& file, const Dictionary& dictionary) {
  constexpr std::size_t kPageBytes = 64 * kKiB;  // LZ4's window: a larger page compresses no better
  DictionaryLayout layout{.entries = dictionary.size()};
  ByteWriter page;
  std::string_view previous;
  for (std::uint32_t id = 1; id < dictionary.size(); ++id) {
    const auto value = dictionary[id];
    const std::size_t shared = std::ranges::mismatch(previous, value).in1 - previous.begin();
    page.varint(shared);
    page.sized(value.substr(shared));
    layout.textBytes += static_cast<std::uint32_t>(value.size());
    previous = value;
    if (page.size() >= kPageBytes || id + 1 == dictionary.size()) {
      const auto raw = page.take();
      layout.pages.push_back({appendSection(file, compressLz4(raw)), static_cast<std::uint32_t>(raw.size())});
      previous = {};
    }
  }
  return layout;
}

Dictionary::Storage readDictionary(const SegmentFile& file, const DictionaryLayout& layout) {
  Dictionary::Storage storage;
  storage.bytes.resize(layout.textBytes);
  storage.offsets.reserve(layout.entries + 1);
  Buffer<char> raw;
  std::size_t previous = 0;
  std::size_t end = 0;
  for (const auto& page : layout.pages) {
    raw.resize(page.rawSize);
    file.decompress(file.read(page.compressed), raw);
    for (ByteReader in({raw.data(), raw.size()}); in.remaining() > 0;) {
      const auto shared = in.varint();
      const auto rest = in.sized();
      if (shared > end - previous || shared + rest.size() > layout.textBytes - end) {
        file.failDamaged("a dictionary does not have its stated size");
      }
      auto* value = storage.bytes.data() + end;
      std::ranges::copy(rest, std::copy_n(storage.bytes.data() + previous, shared, value));
      previous = std::exchange(end, end + shared + rest.size());
      storage.offsets.push_back(static_cast<std::uint32_t>(end));
    }
  }
  return storage;
}

}  // namespace henge::format
