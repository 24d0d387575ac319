#include "storage/transaction.hpp"

namespace henge {

Record decide(const Catalog& catalog, const Change& change, Timestamp now) {
  Decision decision{catalog, now};
  std::visit([&](const auto& kind) { decideChange(decision, kind); }, change);
  return std::move(decision.record);
}

}  // namespace henge
