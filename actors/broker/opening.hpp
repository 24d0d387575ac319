// Has each server take hold of its rows for one query. Where one cannot supply exactly what the view says,
// this plans again, and in the end names the gap.
#pragma once

#include "actors/broker/scatter.hpp"
#include "actors/cursors.hpp"

namespace henge {

struct OpenedFragments {
  Scatter work;
  std::vector<Fragment> fragments;
};

struct OpeningTerms {
  /// From the latest view.
  std::function<Scatter()> planAgain;
  SteadyTime deadline;
  QueryOptions options;
  std::stop_token cancellation;
};

/// Calls `then` once, perhaps at once; or never, if cancelled. Unless it passes fragments on, it closes them.
void openFragments(Actor& broker, Result<Scatter> work, OpeningTerms terms, Callback<OpenedFragments> then);

}  // namespace henge
