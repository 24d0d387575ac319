// What one request holds, from its first byte to its reply: its body, the JSON tree of that, and a query's
// plan. Requests share some headroom beside the process's budget, and take from the budget what goes beyond
// it.
#pragma once

#include <atomic>

#include "base/bytes.hpp"
#include "base/memory_budget.hpp"

namespace henge::http {

/// Used by one thread at a time, and given back on any.
class RequestMemory {
 public:
  /// Of all requests together. It must outlive them.
  struct Pool {
    MemoryBudget& budget;
    std::atomic<std::size_t> headroomUsed = 0;
  };

  explicit RequestMemory(Pool& pool) : pool_(pool), budgeted_(pool.budget, "Reading the request") {}
  RequestMemory(const RequestMemory&) = delete;
  RequestMemory& operator=(const RequestMemory&) = delete;
  ~RequestMemory() { pool_.headroomUsed -= headroomBytes_; }

  // These throw ResourceLimit.
  void grow(std::size_t bytes);
  /// For a body that a route is about to parse.
  void growForJson(std::string_view body);

 private:
  Pool& pool_;
  /// So that a usual request is served however little memory is left.
  std::size_t freeBytesLeft_ = 256 * kKiB;
  std::size_t headroomBytes_ = 0;
  Reservation budgeted_;
};

}  // namespace henge::http
