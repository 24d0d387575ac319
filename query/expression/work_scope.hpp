// Expressions are bound and read through the interface of columns, which has no WorkContext, yet one call may
// compute a whole segment. A scope lends a context to whatever its thread evaluates.
#pragma once

#include "base/work_context.hpp"

namespace henge::expression {

class WorkScope {
 public:
  explicit WorkScope(const WorkContext& context);
  WorkScope(const WorkScope&) = delete;
  WorkScope& operator=(const WorkScope&) = delete;
  ~WorkScope();

  // Outside any scope, the first does nothing and the second gives null.
  static void throwIfStopped();
  static std::shared_ptr<Reservation> reserve();

 private:
  const WorkContext* outer_;
};

}  // namespace henge::expression
