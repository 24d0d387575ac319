#include "query/engine/operator.hpp"

namespace henge {

Pulled BlockingOperator::next() {
  while (input_) {
    context_.throwIfStopped();
    auto pulled = input_->next();
    if (auto* rows = std::get_if<Rows>(&pulled)) {
      consume(std::move(*rows));
    } else if (std::holds_alternative<Starved>(pulled)) {
      return pulled;
    } else {
      input_.reset();
    }
  }
  while (output_) {
    if (given_ == output_->size()) {
      context_.throwIfStopped();
      output_ = produce();
      given_ = 0;
    } else if (auto table = std::move((*output_)[given_++]); table.rows > 0) {
      return Rows{std::move(table)};
    }
  }
  memory_.resize(0);
  return Finished{};
}

Table sliceTable(const Table& table, std::size_t first, std::size_t count) {
  return count == table.rows ? table : table.take(sequence(count, first));
}

}  // namespace henge
