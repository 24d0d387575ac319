// Has each server take hold of its rows for one query. Where one cannot supply exactly what the view says, or
// is slow to answer, this plans again, and in the end names the gap.
#pragma once

#include "actors/broker/remote_fragment.hpp"

namespace henge {

struct OpenedFragments {
  /// Its targets have gone to the fragments.
  Scatter work;
  std::vector<std::shared_ptr<RemoteFragment>> fragments;
};

/// Calls `then` once, perhaps at once; or never, if the query ends. Unless it passes fragments on, it closes
/// them. `planAgain` uses the latest view.
void openFragments(DispatchPtr dispatch, Result<Scatter> work, std::function<Scatter()> planAgain,
                   Callback<OpenedFragments> then);

}  // namespace henge
