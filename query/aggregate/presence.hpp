// Which places of an array of groups have had a row. Threads may share it while their places lie in different
// multiples of 64.
#pragma once

#include "query/aggregate/aggregator.hpp"

namespace henge {

class Presence {
 public:
  explicit Presence(std::size_t places = 0);

  void mark(GroupNumbers places);
  [[nodiscard]] Buffer<std::uint32_t> markedIn(Range places) const;

 private:
  // One of these is empty. A byte is quicker to mark, but many would crowd the states out of the cache.
  Buffer<std::uint8_t> bytes_;
  Buffer<std::uint64_t> bits_;
};

/// `marks` has one for each of `numbers`, which is zero for those to leave out.
template <class Mark>
Buffer<std::uint32_t> numbersMarked(const Mark* marks, Range numbers) {
  Buffer<std::uint32_t> marked(numbers.size());
  std::size_t count = 0;
  for (auto number = numbers.begin; number < numbers.end; ++number) {
    marked[count] = number;
    count += marks[number - numbers.begin] != 0 ? 1 : 0;
  }
  marked.resize(count);
  return marked;
}

}  // namespace henge
