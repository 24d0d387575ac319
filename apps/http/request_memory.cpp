#include "apps/http/request_memory.hpp"

#include <algorithm>

#include "base/json_size.hpp"

namespace henge::http {
namespace {

constexpr std::size_t kHeadroomOfRequests = 192 * kMiB;
/// Its place in the tree, its JsonField with a path, and what a reader makes of that.
constexpr std::size_t kBytesPerJsonValue = 160;

}  // namespace

void RequestMemory::grow(std::size_t bytes) {
  const auto free = std::min(bytes, freeBytesLeft_);
  freeBytesLeft_ -= free;
  bytes -= free;
  if (bytes == 0) {
    return;
  }
  std::size_t taken = 0;
  for (auto used = pool_.headroomUsed.load();;) {
    taken = std::min(bytes, kHeadroomOfRequests - used);
    if (pool_.headroomUsed.compare_exchange_weak(used, used + taken)) {
      break;
    }
  }
  headroomBytes_ += taken;
  budgeted_.grow(bytes - taken);
}

void RequestMemory::growForJson(std::string_view body) {
  // The tree holds the texts once more, and so does what is read from it.
  grow((2 * body.size()) + (countJsonValues(body) * kBytesPerJsonValue));
}

}  // namespace henge::http
