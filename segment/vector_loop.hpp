// Compiles a plain loop once for each instruction set, and runs the one that the kernels use too.
#pragma once

#include <cstddef>
#include <cstdint>

namespace henge::kernels {

enum class VectorSet : std::uint8_t { Baseline, Avx2, Avx512 };

VectorSet vectorSet();

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx2,bmi,bmi2"), gnu::flatten]] void runWithAvx2(Loop loop) {
  loop();
}

template <class Loop>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,bmi,bmi2"), gnu::flatten]] void runWithAvx512(Loop loop) {
  loop();
}
#endif

/// Calls step(index) for each index below `count`. Capture pointers and
/// numbers by value: the compiler does not vectorise through a reference that a store might change.
template <class Step>
void vectorLoop(std::size_t count, Step step) {
  const auto loop = [=] {
    for (std::size_t index = 0; index < count; ++index) {
      step(index);
    }
  };
#ifdef __x86_64__
  if (const auto set = vectorSet(); set != VectorSet::Baseline) {
    set == VectorSet::Avx512 ? runWithAvx512(loop) : runWithAvx2(loop);
    return;
  }
#endif
  loop();
}

}  // namespace henge::kernels
