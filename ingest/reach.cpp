#include "ingest/reach.hpp"

namespace henge {
namespace {

ReachCheck*& reachCheckOfThread() {
  thread_local ReachCheck* check = nullptr;
  return check;
}

}  // namespace

ReachCheck::ReachCheck(std::function<void(const Reach&)> check)
    : check_(std::move(check)), outer_(std::exchange(reachCheckOfThread(), this)) {}

ReachCheck::~ReachCheck() {
  reachCheckOfThread() = outer_;
}

void noteReach(const Reach& reach) {
  auto* current = reachCheckOfThread();
  if (current == nullptr) {
    return;
  }
  try {
    current->check_(reach);
  } catch (const Error& refusal) {
    current->refusal_ = refusal;
    throw;
  }
}

}  // namespace henge
