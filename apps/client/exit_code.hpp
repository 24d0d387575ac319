// How a command ends. Zero is success.
#pragma once

#include <csignal>

#include "base/error.hpp"

namespace henge::client {

inline constexpr int kExitFailure = 1;
/// What was given is wrong: a flag, a setting, a file or a query.
inline constexpr int kExitUsage = 2;
/// The server, or something that it needs, is out of reach. Trying again may help.
inline constexpr int kExitUnavailable = 3;
inline constexpr int kExitTimeout = 4;
/// The server wants a token, or does not allow this caller what was asked.
inline constexpr int kExitNotAllowed = 6;

/// As a shell reports a process that the signal ended.
constexpr int exitCodeOfSignal(int number) {
  return 128 + number;
}

inline int exitCodeOf(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::InvalidInput:
    case ErrorKind::NotFound:
      return kExitUsage;
    case ErrorKind::Unavailable:
    case ErrorKind::TooMany:
      return kExitUnavailable;
    case ErrorKind::Unauthenticated:
    case ErrorKind::Forbidden:
      return kExitNotAllowed;
    case ErrorKind::Timeout:
      return kExitTimeout;
    case ErrorKind::Cancelled:
      return exitCodeOfSignal(SIGINT);
    default:
      return kExitFailure;
  }
}

}  // namespace henge::client
