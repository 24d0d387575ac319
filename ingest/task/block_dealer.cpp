#include "ingest/task/block_dealer.hpp"

namespace henge {

std::optional<PlacedBlock> BlockDealer::next() {
  constexpr unsigned kBlockBits = 32;
  std::unique_lock lock(mutex_);
  while (true) {
    returned_.wait(lock, [&] { return !idle_.empty() || opened_ < inputs_ || busy_ == 0; });
    if (hasFailed_ || (idle_.empty() && opened_ == inputs_)) {
      return std::nullopt;
    }
    if (idle_.empty()) {
      idle_[opened_++ << kBlockBits] = nullptr;
    }
    auto input = idle_.extract(idle_.begin());
    auto& reader = input.mapped();
    ++busy_;
    lock.unlock();
    auto block = attempt([&] {
      if (!reader) {
        reader = open_(input.key() >> kBlockBits);
      }
      return reader();
    });
    lock.lock();
    --busy_;
    hasFailed_ = hasFailed_ || !block.ok();
    returned_.notify_all();
    if (block.value()) {
      const auto place = input.key()++;
      idle_.insert(std::move(input));
      return PlacedBlock{place, std::move(*block.value())};
    }
  }
}

}  // namespace henge
