#include "query/expression/batch_charge.hpp"

#include "query/expression/work_scope.hpp"

namespace henge::expression {

void BatchCharge::charge() {
  WorkScope::throwIfStopped();
  nextChargeAt_ = bytes_ + kMiB;
  if (!memory_) {
    memory_ = WorkScope::reserve();
  }
  if (memory_) {
    memory_->resize(bytes_ - kUnchargedBytes);
  }
}

std::shared_ptr<Reservation> reserveUnlessSmall(std::size_t bytes) {
  auto memory = bytes > kKiB ? WorkScope::reserve() : nullptr;
  if (memory) {
    memory->resize(bytes);
  }
  return memory;
}

}  // namespace henge::expression
