// The seam for the store that all nodes share, which holds the segments and the catalog's journal.
// Files are never changed. Implementations are thread-safe, and throw Unavailable.
#pragma once

#include <memory>
#include <optional>
#include <set>

#include "base/file_system.hpp"

namespace henge {

class DeepStorage {
 public:
  virtual ~DeepStorage() = default;

  /// Durable and atomic. False, with nothing changed, if the key exists.
  virtual bool create(const std::string& key, std::string_view bytes) = 0;
  virtual std::optional<Blob> read(const std::string& key) = 0;
  /// The keys directly in a folder such as "segments/17", sorted.
  virtual std::vector<std::string> list(const std::string& folder) = 0;
  /// Durable. Takes a key or an empty folder, and does nothing if there is neither.
  virtual void remove(const std::string& key) = 0;
  /// Durable. Removes all in a folder and below it but the `kept` keys, and the folder too if that empties
  /// it.
  virtual void clear(const std::string& folder, const std::set<std::string>& kept) = 0;
  /// Removes what crashed writers have left in a folder, where that does not go by itself. A create() that is
  /// under way there may fail.
  virtual void removeLeftovers(const std::string& /*folder*/) {}

  /// For messages.
  [[nodiscard]] virtual std::string location() const = 0;
};

std::unique_ptr<DeepStorage> openFolderStorage(FileSystem& files, const Path& folder);

}  // namespace henge
