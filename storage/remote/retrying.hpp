// Tries transfers again, and carries a download on from where it broke off.
#pragma once

#include "base/byte_stream.hpp"
#include "storage/remote/transfer.hpp"

namespace henge {

/// Counts failures in a row.
class Retries {
 public:
  /// `action` is a verb, for the message.
  Retries(std::string name, Patience patience, const WorkContext& work, const char* action = "read")
      : name_(std::move(name)), action_(action), patience_(patience), work_(work) {}

  /// Calls `step` until it throws no Unavailable, with growing pauses. What it gives up on names the file.
  template <class Step>
  auto run(Step step) const {
    SteadyTime firstFailure;
    for (std::uint32_t failures = 0;; ++failures) {
      try {
        return step();
      } catch (const Error& error) {
        firstFailure = failures == 0 ? work_.clock.steady() : firstFailure;
        pauseOrThrow(error, failures, firstFailure);
      }
    }
  }

 private:
  void pauseOrThrow(const Error& error, std::uint32_t failures, SteadyTime firstFailure) const;

  std::string name_;
  const char* action_;
  Patience patience_;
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
