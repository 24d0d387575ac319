#include "storage/remote/url.hpp"

#include <memory>

#include <boost/algorithm/string/replace.hpp>
#include <curl/curl.h>

#include "base/error.hpp"

namespace henge {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

/// Empty if the URL has none.
std::string partOf(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  return curl_url_get(url, part, &text, 0) == CURLUE_OK ? CurlText(text, curl_free).get() : "";
}

}  // namespace

Url parseUrl(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  constexpr unsigned kFlags = CURLU_NON_SUPPORT_SCHEME | CURLU_ALLOW_SPACE | CURLU_URLENCODE;
  const auto problem = text.find('\0') == std::string::npos
                           ? curl_url_set(url.get(), CURLUPART_URL, text.c_str(), kFlags)
                           : CURLUE_MALFORMED_INPUT;
  if (problem != CURLUE_OK) {
    fail(ErrorKind::InvalidInput, "is not a URL of the form scheme://host/path ({})",
         curl_url_strerror(problem));
  }
  const auto host = partOf(url.get(), CURLUPART_HOST);
  const auto port = partOf(url.get(), CURLUPART_PORT);
  return {partOf(url.get(), CURLUPART_URL), partOf(url.get(), CURLUPART_SCHEME), host,
          port.empty() ? host : host + ":" + port, partOf(url.get(), CURLUPART_PATH)};
}

std::string encodeUrlPart(std::string_view text) {
  // libcurl takes a length of zero for a terminated string.
  return text.empty() ? ""
                      : CurlText(curl_easy_escape(nullptr, text.data(), std::ssize(text)), curl_free).get();
}

std::string encodeUrlPath(std::string_view path) {
  return boost::replace_all_copy(encodeUrlPart(path), "%2F", "/");
}

std::string decodeUrlPart(std::string_view text) {
  int size = 0;
  const CurlText decoded(curl_easy_unescape(nullptr, std::string(text).c_str(), std::ssize(text), &size),
                         curl_free);
  return {decoded.get(), static_cast<std::size_t>(size)};
}

}  // namespace henge
