// Tries transfers again, and carries a download on from where it broke off.
#pragma once

#include "ingest/source/byte_stream.hpp"
#include "ingest/source/remote/transfer.hpp"

namespace henge {

/// Counts failures in a row.
class Retries {
 public:
  Retries(std::string name, Patience patience, const WorkContext& work)
      : name_(std::move(name)), allowed_(patience.retries), work_(work) {}

  /// Calls `step` until it throws no Unavailable, with growing pauses. What it gives up on names the file.
  template <class Step>
  auto run(Step step) {
    for (std::uint32_t failures = 0;; ++failures) {
      try {
        return step();
      } catch (const Error& error) {
        pauseOrThrow(error, failures);
      }
    }
  }

 private:
  void pauseOrThrow(const Error& error, std::uint32_t failures) const;

  std::string name_;
  std::uint32_t allowed_;
  WorkContext work_;
};

struct Download {
  std::unique_ptr<Transfer> transfer;
  /// Where in the file its bytes begin: at the offset asked for, or at 0 if the server takes none.
  std::uint64_t start = 0;
  /// Of the whole file.
  std::optional<std::uint64_t> bytes{};
  /// Changes whenever the file does. Empty if the server gives nothing of the kind.
  std::string version{};
};

using StartDownload = std::function<Download(std::uint64_t offset)>;

/// Takes a transfer that has status 200 or 206.
Download downloadByHttp(std::unique_ptr<Transfer> transfer);

/// Throws Conflict if the file changes meanwhile, or is not of `version` where that is given.
std::unique_ptr<ByteStream> resumingStream(Retries retries, StartDownload start, std::string version = {});

}  // namespace henge
