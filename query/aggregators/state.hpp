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
  Quantiles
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

/// Builds a State column, a row at a time.
class StateColumnBuilder {
 public:
  void add(const ByteWriter& state) { states_.ids.push_back(dictionary_.intern(state.bytes())); }
  void addNull() { states_.ids.push_back(kNullId); }

  ColumnPtr take() { return makeColumn(std::move(states_), dictionary_.snapshot()); }

 private:
  Vector states_{.type = ValueType::State};
  DictionaryBuilder dictionary_;
};

}  // namespace henge
