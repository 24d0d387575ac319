#include "actors/historical/borrowing.hpp"

#include "actors/cursors.hpp"

namespace henge {

void borrowLiveRows(Actor& historical, std::vector<BorrowedRead> reads, Millis timeout,
                    std::vector<SourceTable> sources, Callback<std::vector<SourceTable>> then) {
  if (reads.empty()) {
    then(std::move(sources));
    return;
  }
  const auto read = std::move(reads.back());
  reads.pop_back();
  historical.request(
      read.peon, LendLiveRows{read.rows.firstGeneration},
      [&historical, reads = std::move(reads), timeout, sources = std::move(sources), then = std::move(then),
       origin = read.rows.origin](Result<LentRows> lent) mutable {
        if (!lent.ok()) {
          then(lent.error());
          return;
        }
        addLiveSources(sources, std::move(lent.value()), origin);
        borrowLiveRows(historical, std::move(reads), timeout, std::move(sources), std::move(then));
      },
      timeout);
}

}  // namespace henge
