#include "query/engine/operators.hpp"

namespace henge {
namespace {

class UnionOperator final : public Operator {
 public:
  UnionOperator(std::vector<Branch> inputs, QueryState& state) : inputs_(std::move(inputs)), state_(state) {}

  Pulled next() override {
    for (; current_ < inputs_.size(); inputs_[current_++].root.reset()) {
      auto pulled = inputs_[current_].root->next();
      state_.extent = hull(state_.extent, inputs_[current_].state->extent);
      if (auto* rows = std::get_if<Rows>(&pulled)) {
        // Each input numbers its segments from 0, so together they say nothing of the order.
        rows->origin = 0;
      }
      if (!std::holds_alternative<Finished>(pulled)) {
        return pulled;
      }
    }
    return Finished{};
  }

 private:
  std::vector<Branch> inputs_;
  QueryState& state_;
  std::size_t current_ = 0;
};

}  // namespace

OperatorPtr makeOperator(const UnionAll& /*step*/, std::vector<Branch> inputs, QueryState& state) {
  return std::make_unique<UnionOperator>(std::move(inputs), state);
}

}  // namespace henge
