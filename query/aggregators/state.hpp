// The envelope of every serialised state: a byte for its kind, one for its version, then what the kind holds.
#pragma once

#include "segment/column.hpp"

namespace henge {

/// Stored by number: add kinds at the end.
enum class StateKind : std::uint8_t {
  Mean = 1,
  TimedValue,
  DistinctValues,
  HyperUnique,
  Hll,
  Theta,
  Quantiles,
  Spread,
  Collection,
};

ByteWriter beginState(StateKind kind);

/// What follows the envelope. Throws InvalidInput for another kind, and Corrupt for what is no state.
ByteReader openState(std::string_view state, StateKind kind);

/// Throws Corrupt if not.
void checkState(bool isSound);

/// Calls read(row, reader) for each state that is not null, and checks that it reads all of the state.
template <class Read>
void forEachState(const Vector& states, const DictionaryPtr& dictionary, StateKind kind, Read read) {
  for (std::uint32_t row = 0; row < states.ids.size(); ++row) {
    if (states.ids[row] != kNullId) {
      auto in = openState((*dictionary)[states.ids[row]], kind);
      read(row, in);
      checkState(in.remaining() == 0);
    }
  }
}

// For the sketches of sketch_accumulator.hpp, one at a time. No bytes, as a null has, are an empty sketch.

template <class Sketch>
std::string stateOf(Sketch sketch, StateKind kind) {
  sketch.settle();
  auto out = beginState(kind);
  sketch.write(out);
  return out.take();
}

template <class Sketch>
void mergeState(Sketch& sketch, std::string_view state, StateKind kind) {
  if (!state.empty()) {
    auto in = openState(state, kind);
    sketch.merge(in);
    checkState(in.remaining() == 0);
  }
}

/// Settled, and of the precision that it was written with.
template <class Sketch>
Sketch sketchIn(std::string_view state, StateKind kind) {
  auto sketch = state.empty() ? Sketch() : Sketch::emptyLike(openState(state, kind));
  mergeState(sketch, state, kind);
  sketch.settle();
  return sketch;
}

/// Builds a State column, a row at a time.
class StateColumnBuilder {
 public:
  void add(std::string_view state) { states_.ids.push_back(dictionary_.intern(state)); }
  void addNull() { states_.ids.push_back(kNullId); }

  ColumnPtr take() { return makeColumn(std::move(states_), dictionary_.snapshot()); }

 private:
  Vector states_{.type = ValueType::State};
  DictionaryBuilder dictionary_;
};

}  // namespace henge
