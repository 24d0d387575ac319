// A sorted dictionary on disk: each value less the prefix that it shares with the one before, in LZ4 pages.
#pragma once

#include "segment/format/sections.hpp"

namespace henge::format {

DictionaryLayout writeDictionary(ByteWriter& file, const Dictionary& dictionary);

Dictionary::Storage readDictionary(const SegmentFile& file, const DictionaryLayout& layout);

}  // namespace henge::format
