#include "apps/http/upload/multipart.hpp"

#include <boost/beast/http/rfc7230.hpp>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace henge::http {
namespace {

constexpr std::size_t kMaxPartHeadBytes = 16 * kKiB;

/// Of a header's value such as `form-data; name="file"`. Empty if there is none.
std::string parameterOf(std::string_view value, std::string_view wanted) {
  for (const auto& [name, text] :
       boost::beast::http::param_list(value.substr(std::min(value.find(';'), value.size())))) {
    if (lowerCase(name) == wanted) {
      return excerpt(text, kKiB);
    }
  }
  return "";
}

/// Each line of the head follows a line end. Empty if there is no such header.
std::string_view headerOf(std::string_view head, std::string_view name) {
  const auto start = fmt::format("\r\n{}:", name);
  const auto at = lowerCase(head).find(start);
  const auto rest = at == std::string::npos ? "" : head.substr(at + start.size());
  return trim(rest.substr(0, rest.find("\r\n")));
}

FormPart readFormPart(std::string_view head) {
  const auto encoding = lowerCase(headerOf(head, "content-transfer-encoding"));
  if (!encoding.empty() && encoding != "binary" && encoding != "8bit" && encoding != "7bit") {
    fail(ErrorKind::InvalidInput, "Content-Transfer-Encoding [{}] is not supported; send each part as it is",
         excerpt(encoding));
  }
  const auto disposition = headerOf(head, "content-disposition");
  return {parameterOf(disposition, "name"), parameterOf(disposition, "filename")};
}

}  // namespace

MultipartParser::MultipartParser(std::string_view contentType, FormSink& sink) : sink_(sink) {
  const auto boundary = parameterOf(contentType, "boundary");
  if (!lowerCase(contentType).starts_with("multipart/form-data") || boundary.empty()) {
    fail(ErrorKind::InvalidInput,
         "The body must be multipart/form-data with a boundary, as curl -F spec=@spec.json -F file=@data.csv "
         "sends it");
  }
  delimiter_ = "\r\n--" + boundary;
}

void MultipartParser::take(std::string_view bytes) {
  held_ += bytes;
  std::string_view rest = held_;
  while (place_ != Place::End && (place_ == Place::Head ? takeHead(rest) : takeContent(rest))) {
  }
  held_.erase(0, place_ == Place::End ? held_.size() : held_.size() - rest.size());
}

void MultipartParser::finish() const {
  if (place_ != Place::End) {
    fail(ErrorKind::InvalidInput, "The form ends before its closing boundary");
  }
}

bool MultipartParser::takeContent(std::string_view& rest) {
  const auto end = rest.find(delimiter_);
  const bool isWhole = end != std::string_view::npos;
  // The last bytes may be the start of a delimiter.
  const auto content = rest.substr(0, isWhole ? end : rest.size() - std::min(rest.size(), delimiter_.size()));
  rest.remove_prefix(content.size());
  if (place_ == Place::Content) {
    sink_.write(content);
  }
  if (isWhole) {
    rest.remove_prefix(delimiter_.size());
    if (std::exchange(place_, Place::Head) == Place::Content) {
      sink_.endPart();
    }
  }
  return isWhole;
}

bool MultipartParser::takeHead(std::string_view& rest) {
  if (rest.starts_with("--")) {
    place_ = Place::End;
    return true;
  }
  constexpr std::string_view kEmptyLine = "\r\n\r\n";
  const auto head = rest.substr(0, rest.find(kEmptyLine));
  if (head.size() > kMaxPartHeadBytes) {
    fail(ErrorKind::InvalidInput, "A part's headers are longer than the limit of {} KiB",
         kMaxPartHeadBytes / kKiB);
  }
  if (head.size() == rest.size()) {
    return false;
  }
  if (!trim(head.substr(0, head.find("\r\n"))).empty()) {
    fail(ErrorKind::InvalidInput, "A part holds the form's boundary; choose another");
  }
  sink_.beginPart(readFormPart(head));
  rest.remove_prefix(head.size() + kEmptyLine.size());
  place_ = Place::Content;
  return true;
}

}  // namespace henge::http
