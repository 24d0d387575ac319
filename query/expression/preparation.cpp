#include "query/expression/preparation.hpp"

#include "query/expression/expr.hpp"

namespace henge {
namespace {

/// The most that live at once in one process: the gateway's, the broker's, a server's and its operators'.
constexpr std::size_t kCopiesOfPlan = 6;
constexpr std::size_t kBytesBetweenCharges = 256 * kKiB;

thread_local Preparation* currentPreparation = nullptr;

}  // namespace

Preparation::Preparation(WorkContext context, std::function<void(std::size_t)> charge)
    : context_(std::move(context)),
      began_(context_.clock.steady()),
      charge_(std::move(charge)),
      outer_(std::exchange(currentPreparation, this)) {}

Preparation::~Preparation() {
  currentPreparation = outer_;
}

void Preparation::setTimeout(Millis timeout) {
  if (currentPreparation != nullptr) {
    currentPreparation->context_.deadline = currentPreparation->began_ + timeout;
  }
}

void Preparation::addTerms(std::size_t terms) {
  addBytes(terms * sizeof(Expr));
}

void Preparation::addBytes(std::size_t bytes) {
  if (currentPreparation == nullptr) {
    return;
  }
  auto& uncharged = currentPreparation->unchargedBytes_;
  uncharged += kCopiesOfPlan * bytes;
  if (uncharged >= kBytesBetweenCharges) {
    currentPreparation->context_.throwIfStopped();
    currentPreparation->charge_(std::exchange(uncharged, 0));
  }
}

}  // namespace henge
