// Works out which server reads what for a query.
#pragma once

#include "actors/broker/holder_choice.hpp"

namespace henge {

struct Scatter {
  struct Target {
    Server server;
    /// Its lease has only the lookups.
    OpenFragment fragment{};
    /// The number of its scan.
    std::uint32_t exchange = 0;
    /// Null if it reads segments.
    std::optional<LiveStream> stream{};
    /// Whether each of its segments has another holder.
    bool isReplicated = false;

    /// For an error, if the server does not answer.
    [[nodiscard]] std::string holds() const;
    [[nodiscard]] GapKind gapKind() const { return stream ? gapKindOf(*stream) : GapKind::Segments; }
  };

  /// If set, the rest means nothing. Missing segments come before missing live rows.
  std::optional<Gap> gap{};
  std::vector<Target> targets{};
  std::vector<std::string> origins{};
  Plan remainder{};
  /// Of the whole plan.
  NamedLookups lookups{};
  /// Of the segments, their visible intervals and the lookups, wherever they are served. Null if there are
  /// live rows, or no segments.
  std::optional<Digest> inputs{};
  /// Whether the view came from a coordinator that has since been lost.
  bool stale = false;
  std::uint64_t viewVersion = 0;
};

/// Each read of a segment takes about 1 KB that is not charged, and a short query can name a table hundreds
/// of times. Throws ResourceLimit.
void checkRepeatedReads(const Plan& plan, const IndexedView& view, std::size_t memoryBytes);

/// Throws InvalidInput for an unknown lookup.
Scatter scatter(const Plan& plan, const IndexedView& view, const ChoiceTerms& terms);

/// Has the holders that a later view names do the work of `lost`, which reads segments. They read the rows
/// that it would have, whatever has been published or hidden since.
Scatter scatterAgain(const Scatter::Target& lost, const IndexedView& view, const ChoiceTerms& terms);

}  // namespace henge
