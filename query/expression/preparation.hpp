// Reading and planning a query take time and memory in step with its text, before any operator has a context.
// While a Preparation lives, its thread answers for both. Without one, the static functions do nothing.
#pragma once

#include <functional>

#include "query/expression/work_scope.hpp"

namespace henge {

class Preparation {
 public:
  /// `charge` gets each growth of what the plan and its copies will hold, in bytes. It may throw.
  Preparation(WorkContext context, std::function<void(std::size_t)> charge);
  Preparation(const Preparation&) = delete;
  Preparation& operator=(const Preparation&) = delete;
  ~Preparation();

  /// Once the query's timeout is known. It counts from when this began.
  static void setTimeout(Millis timeout);

  // These announce what the plan is about to gain. They throw if there is no room, or the query was stopped.
  static void addTerms(std::size_t terms);
  static void addBytes(std::size_t bytes);

 private:
  WorkContext context_;
  expression::WorkScope scope_{context_};
  SteadyTime began_;
  std::function<void(std::size_t)> charge_;
  std::size_t unchargedBytes_ = 0;
  Preparation* outer_;
};

}  // namespace henge
