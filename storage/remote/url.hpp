// URLs, parsed by libcurl.
#pragma once

#include <string>
#include <string_view>

namespace henge {

struct Url {
  /// All of it, with spaces and other letters than ASCII percent-encoded.
  std::string text;
  /// In lower case.
  std::string scheme;
  std::string host;
  /// With the port, if one is given.
  std::string authority;
  std::string path;

  /// Without the user, the password and the query, any of which may be a secret.
  [[nodiscard]] std::string shown() const { return scheme + "://" + authority + path; }
};

/// Throws InvalidInput, and does not quote the text.
Url parseUrl(const std::string& text);

/// Percent-encodes all but ASCII letters, digits and -._~
std::string encodeUrlPart(std::string_view text);
/// The same, but keeps slashes.
std::string encodeUrlPath(std::string_view path);
std::string decodeUrlPart(std::string_view text);

}  // namespace henge
