#include "storage/placement.hpp"

namespace henge {

void NodeState::add(const CopyState& copy, std::uint64_t bytes) {
  usedBytes += bytes;
  leavingBytes += copy.isLeaving ? bytes : 0;
  leaving += copy.isLeaving ? 1 : 0;
  loading += copy.stage == CopyStage::Loading ? 1 : 0;
  failing += copy.stage == CopyStage::Failing ? 1 : 0;
}

void NodeState::remove(const CopyState& copy, std::uint64_t bytes) {
  usedBytes -= bytes;
  leavingBytes -= copy.isLeaving ? bytes : 0;
  leaving -= copy.isLeaving ? 1 : 0;
  loading -= copy.stage == CopyStage::Loading ? 1 : 0;
  failing -= copy.stage == CopyStage::Failing ? 1 : 0;
}

}  // namespace henge
