// Files at http, https and ftp URLs.
#include <re2/re2.h>

#include "ingest/source/kinds/kinds.hpp"
#include "storage/remote/url_reader.hpp"

namespace henge {
namespace {

struct UrlInput {
  std::vector<Url> urls{};
  std::vector<std::string> headers{};
  std::optional<std::string> user{};
  Secret password{};
  Patience patience{};
};

Url readFileUrl(const JsonField& field) {
  auto url = field.parsed([](const std::string& text) { return parseUrl(std::string(trim(text))); });
  if (url.scheme != "http" && url.scheme != "https" && url.scheme != "ftp") {
    field.reject("must begin with http://, https:// or ftp://");
  }
  // The server would send the folder's listing as if it were a file.
  if (url.scheme == "ftp" && url.path.ends_with('/')) {
    field.reject("names a folder; list its files");
  }
  noteReach({Reach::Kind::Place, url.shown()});
  return url;
}

std::string readRequestHeader(const std::string& name, const JsonField& field) {
  const auto value = field.text();
  if (!RE2::FullMatch(name, "[A-Za-z0-9!#$%&'*+.^_`|~-]+") || RE2::PartialMatch(value, R"([\r\n\x00])")) {
    field.reject("is not a header: its name must be one word, and its value one line");
  }
  if (lowerCase(name) == "range") {
    field.reject("is not supported, since a broken download resumes by range");
  }
  // libcurl takes a colon with nothing after it as the wish to leave the header out.
  return value.empty() ? name + ";" : name + ": " + value;
}

std::vector<InputFile> listUrls(const UrlInput& input, const WorkContext& work) {
  TransferRequest request{.url = "", .headers = input.headers};
  if (input.user) {
    request.login = {*input.user, input.password ? input.password() : ""};
  }
  std::vector<InputFile> files;
  for (const auto& url : input.urls) {
    request.url = url.text;
    files.push_back({url.shown(), std::nullopt, [request, patience = input.patience, work] {
                       return readUrl(request, patience, work);
                     }});
  }
  return files;
}

}  // namespace

InputSource readUrlSource(const JsonField& field) {
  UrlInput input{.password = readSecret(field["httpAuthenticationPassword"]),
                 .patience = readPatience(field)};
  const auto uris = field["uris"].required().items();
  if (uris.empty()) {
    field["uris"].reject("needs at least one URL");
  }
  checkFileCount(uris.size());
  std::ranges::transform(uris, std::back_inserter(input.urls), readFileUrl);
  for (const auto& name : field["requestHeaders"].keys()) {
    input.headers.push_back(readRequestHeader(name, field["requestHeaders"][name]));
  }
  if (input.password || field["httpAuthenticationUsername"].present()) {
    input.user = field["httpAuthenticationUsername"].text();
  }
  return [input](const IngestContext& context) { return listUrls(input, context.work); };
}

}  // namespace henge
