#include "storage/transaction.hpp"

#include "storage/retention/garbage.hpp"

namespace henge {

Record decide(const Catalog& catalog, const Change& change, Timestamp now) {
  Decision decision{catalog, now};
  std::visit([&](const auto& kind) { decideChange(decision, kind); }, change);
  retireFiles(decision);
  return std::move(decision.record);
}

}  // namespace henge
