// The form in which a piece waits on disk. It is read once or twice and never outlives the process, so unlike
// a segment it sorts and compresses nothing: it only stores numbers in as few whole bytes as they need.
#pragma once

#include "segment/table.hpp"

namespace henge {

std::string encodeSpilled(const Table& table);

/// Each column is decoded as it is read. Throws Corrupt if the bytes are not those that were encoded.
Table openSpilled(const Blob& bytes);

}  // namespace henge
