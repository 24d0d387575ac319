// Deals the blocks of several inputs out to threads. One input is read by one thread at a time, and another
// is opened whenever a thread would have to wait, so that fetching and unpacking use all cores too.
// Thread-safe.
#pragma once

#include <condition_variable>

#include "ingest/format/input_format.hpp"

namespace henge {

struct PlacedBlock {
  /// Ascends through the inputs, and within each.
  std::uint64_t place = 0;
  EventBlock block;
};

class BlockDealer {
 public:
  /// `open` is called once for each index below `inputs`, on any thread.
  BlockDealer(std::size_t inputs, std::function<BlockReader(std::size_t)> open)
      : inputs_(inputs), open_(std::move(open)) {}

  /// Null at the end, and once any input has thrown.
  std::optional<PlacedBlock> next();

 private:
  std::size_t inputs_;
  std::function<BlockReader(std::size_t)> open_;
  std::mutex mutex_;
  std::condition_variable returned_;
  /// By the place of the next block.
  std::map<std::uint64_t, BlockReader> idle_;
  std::size_t opened_ = 0;
  std::size_t busy_ = 0;
  bool hasFailed_ = false;
};

}  // namespace henge
