// A query may name each segment hundreds of times, so it must not copy a segment's list of columns.
#pragma once

#include <memory>

#include "segment/table.hpp"

namespace henge {

/// Never null.
using SharedTable = std::shared_ptr<const Table>;

inline SharedTable shareTable(Table table) {
  return std::make_shared<const Table>(std::move(table));
}

}  // namespace henge
