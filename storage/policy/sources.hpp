// The files, URLs and brokers that a spec may name without the privilege for sources.
#pragma once

#include "storage/policy/rights.hpp"

namespace henge {

class AllowedSources {
 public:
  /// Throws InvalidInput.
  void add(const JsonField& root);

  /// `place` is a path, a URL or kafka://HOST:PORT. It must be listed for the caller, or lie under one that
  /// is.
  [[nodiscard]] bool contain(std::string_view place, std::string_view caller) const;

 private:
  struct Listed {
    /// Ends in a slash.
    std::string prefix;
    std::optional<NamePatterns> callers;
  };

  std::vector<Listed> listed_;
};

}  // namespace henge
