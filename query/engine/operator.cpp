#include "query/engine/operator.hpp"

namespace henge {

Pulled BlockingOperator::next() {
  while (input_) {
    auto pulled = input_->next();
    if (auto* rows = std::get_if<Rows>(&pulled)) {
      consume(std::move(rows->table));
    } else if (std::holds_alternative<Starved>(pulled)) {
      return pulled;
    } else {
      input_.reset();
    }
  }
  if (!output_) {
    output_ = produce();
  }
  if (given_ == output_->size()) {
    return Finished{};
  }
  return Rows{std::move((*output_)[given_++])};
}

Table sliceTable(const Table& table, std::size_t first, std::size_t count) {
  return count == table.rows ? table : table.take(sequence(count, first));
}

}  // namespace henge
