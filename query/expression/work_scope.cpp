#include "query/expression/work_scope.hpp"

namespace henge::expression {
namespace {

thread_local const WorkContext* lentContext = nullptr;

}  // namespace

WorkScope::WorkScope(const WorkContext& context) : outer_(std::exchange(lentContext, &context)) {}

WorkScope::~WorkScope() {
  lentContext = outer_;
}

void WorkScope::throwIfStopped() {
  if (lentContext != nullptr) {
    lentContext->throwIfStopped();
  }
}

std::shared_ptr<Reservation> WorkScope::reserve() {
  return lentContext != nullptr ? std::make_shared<Reservation>(lentContext->memory, "An expression")
                                : nullptr;
}

}  // namespace henge::expression
