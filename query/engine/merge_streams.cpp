#include "query/engine/merge_streams.hpp"

#include <tuple>

#include "query/expression/batch_charge.hpp"
#include "query/order/held_bytes.hpp"

namespace henge {
namespace {

class MergeStreams final : public Operator {
 public:
  MergeStreams(std::vector<OperatorPtr> inputs, RowOrder order) : order_(order) {
    for (auto& input : inputs) {
      heads_.push_back({.input = std::move(input), .number = std::ssize(heads_)});
    }
  }

  Pulled next() override {
    if (!refillHeads()) {
      return Starved{};
    }
    if (heads_.empty()) {
      return Finished{};
    }
    const auto sorted = std::min<std::ptrdiff_t>(2, std::ssize(heads_));
    std::ranges::partial_sort(heads_, heads_.begin() + sorted, {},
                              [&](const Head& head) { return keyOf(head, head.given); });
    auto& head = heads_[0];
    const auto first = head.given;
    if (order_ == RowOrder::Stored || heads_.size() == 1) {
      head.given = head.rows.table.rows;
    }
    while (head.given < head.rows.table.rows && keyOf(head, head.given) < keyOf(heads_[1], heads_[1].given)) {
      ++head.given;
    }
    return Rows{sliceTable(head.rows.table, first, head.given - first), head.rows.origin};
  }

 private:
  struct Head {
    OperatorPtr input;
    std::int64_t number = 0;
    Rows rows{};
    Buffer<std::int64_t> times{};
    std::size_t given = 0;
    std::size_t mostBytes = 0;
  };

  /// Every input has rows waiting, and there may be thousands of inputs and of columns.
  void charge(Head& head) {
    if (const auto bytes = bytesToHold(head.rows.table); bytes > head.mostBytes) {
      charge_.add(bytes - head.mostBytes);
      head.mostBytes = bytes;
    }
  }

  [[nodiscard]] std::tuple<std::int64_t, std::int64_t, std::int64_t> keyOf(const Head& head,
                                                                           std::size_t row) const {
    const std::int64_t sign = order_ == RowOrder::NewestFirst ? -1 : 1;
    return {order_ == RowOrder::Stored ? 0 : sign * head.times[row], sign * head.rows.origin,
            sign * head.number};
  }

  /// False if an input is starved.
  bool refillHeads() {
    bool ready = true;
    for (auto& head : heads_) {
      if (head.given < head.rows.table.rows) {
        continue;
      }
      auto pulled = head.input->next();
      if (auto* rows = std::get_if<Rows>(&pulled)) {
        head.rows = std::move(*rows);
        head.given = 0;
        charge(head);
        if (order_ != RowOrder::Stored) {
          head.times = head.rows.table.find(kTimeColumn)->readAll().longs;
        }
      } else if (std::holds_alternative<Starved>(pulled)) {
        ready = false;
      } else {
        head.input.reset();
      }
    }
    std::erase_if(heads_, [](const Head& head) { return !head.input; });
    return ready;
  }

  RowOrder order_;
  expression::BatchCharge charge_;
  std::vector<Head> heads_;
};

}  // namespace

OperatorPtr mergeStreams(std::vector<OperatorPtr> inputs, RowOrder order) {
  return inputs.size() == 1 ? std::move(inputs[0]) : std::make_unique<MergeStreams>(std::move(inputs), order);
}

}  // namespace henge
