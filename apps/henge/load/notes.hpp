// What a load tells its user: lines that stay, and below them a progress bar that does not. Not thread-safe.
#pragma once

#include <iosfwd>

#include "base/clock.hpp"

namespace henge::loading {

class Notes {
 public:
  Notes(std::ostream& out, bool showsProgress) : out_(out), showsProgress_(showsProgress) {}
  Notes(const Notes&) = delete;
  Notes& operator=(const Notes&) = delete;
  ~Notes() { eraseBar(); }

  /// One line, of any text: nothing in it acts on a terminal.
  void say(std::string_view line);

  /// Cheap enough to call often. With no `total` there is no bar, only the stage and any bytes that are done.
  void showProgress(std::string_view stage, std::uint64_t doneBytes = 0, std::uint64_t totalBytes = 0);

 private:
  void eraseBar();

  std::ostream& out_;
  bool showsProgress_;
  /// Empty while no bar is shown.
  std::string stage_;
  SteadyTime drawn_;
};

/// Such as "39,244".
std::string withThousands(std::uint64_t count);
/// Such as "1 row" or "39,244 rows".
std::string readableCount(std::uint64_t count, std::string_view thing);

}  // namespace henge::loading
