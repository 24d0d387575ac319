// For tests of vector code, which must agree with the scalar code on every instruction set that the machine
// has.
#pragma once

#include <hwy/targets.h>

#include "tests/support/assertions.hpp"

namespace henge::test {

/// Runs the rest of the test once for each instruction set.
class EachInstructionSet {
 public:
  EachInstructionSet() : target_(GENERATE(from_range(hwy::SupportedAndGeneratedTargets()))) {
    hwy::SetSupportedTargetsForTest(target_);
  }
  ~EachInstructionSet() { hwy::SetSupportedTargetsForTest(0); }

  [[nodiscard]] const char* name() const { return hwy::TargetName(target_); }

 private:
  std::int64_t target_;
};

}  // namespace henge::test
