// The web console's files. They hold no data, so they need no token.
#include <boost/algorithm/string/replace.hpp>

#include "apps/http/gateway.hpp"
#include "base/digest.hpp"

// From files.S.
extern "C" const char kConsolePage[], kConsoleIcon[], kConsoleScript[],
    kConsoleStyles[];  // NOLINT(*-c-arrays)

namespace henge::http {
namespace {

/// Whatever text a page is made to show, it can load nothing from elsewhere, and no other site can frame it.
constexpr std::string_view kContentPolicy =
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'";

/// Its links change with the files' contents, so browsers may keep those for good.
std::string versionedPage() {
  const auto version = digestOf(fmt::format("{}{}{}", kConsoleIcon, kConsoleScript, kConsoleStyles)).value;
  return boost::replace_all_copy(std::string(kConsolePage), "{version}", version);
}

void getConsolePage(const Call& call, std::string&& /*body*/) {
  static const auto kPage = versionedPage();
  call.respond(
      {.body = kPage,
       .headers = {{"Content-Security-Policy", std::string(kContentPolicy)}, {"Cache-Control", "no-cache"}},
       .contentType = "text/html; charset=utf-8"});
}

void getConsoleFile(const Call& call, std::string&& /*body*/) {
  static const std::map<std::string_view, std::pair<const char*, std::string_view>> kFiles{
      {"icon.svg", {kConsoleIcon, "image/svg+xml"}},
      {"console.js", {kConsoleScript, "text/javascript; charset=utf-8"}},
      {"console.css", {kConsoleStyles, "text/css; charset=utf-8"}}};
  const auto file = kFiles.find(call.id);
  if (file == kFiles.end()) {
    fail(ErrorKind::NotFound, "The console has no file [{}]", excerpt(call.id));
  }
  const auto& [contents, type] = file->second;
  call.respond(
      {.body = contents,
       .headers = {{"Cache-Control", call.query.empty() ? "no-cache" : "max-age=31536000, immutable"}},
       .contentType = type});
}

/// Where Druid's users have their bookmarks.
void redirectToConsole(const Call& call, std::string&& /*body*/) {
  call.respond({.status = 302, .headers = {{"Location", "./"}}});
}

}  // namespace

std::vector<Route> consoleRoutes() {
  return {{"GET", "/", getConsolePage, Need::Page},
          {"GET", "/console/*", getConsoleFile, Need::Page},
          {"GET", "/unified-console.html", redirectToConsole, Need::Page}};
}

}  // namespace henge::http
