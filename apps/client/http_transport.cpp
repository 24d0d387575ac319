#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

#include "apps/client/transport.hpp"
#include "apps/client/user_text.hpp"
#include "base/bytes.hpp"
#include "base/text.hpp"
#include "storage/remote/transfer.hpp"
#include "storage/remote/url.hpp"

namespace henge::client {
namespace {

Url serverUrlOf(const ServerOptions& options) {
  const auto* usualScheme = options.authorityFile.empty() ? "http://" : "https://";
  const auto text = options.url.find("://") == std::string::npos ? usualScheme + options.url : options.url;
  // Part of the password would pass for the host or the path, and be shown.
  if (text.find('@', text.find_first_of("/?#", text.find("://") + 3)) != std::string::npos) {
    fail(ErrorKind::InvalidInput,
         "--url has a / ? or # before its @; give the token by --token-file instead");
  }
  auto parsed = attempt([&] { return parseUrl(text); });
  if (!parsed.ok() || (parsed.value().scheme != "http" && parsed.value().scheme != "https")) {
    fail(ErrorKind::InvalidInput, "--url takes a server's address, such as http://HOST:8888");
  }
  return parsed.value();
}

/// No message names the file, since what was typed in its place may be the token itself.
std::string readTokenFile(const std::string& path) {
  auto text = attempt([&] { return readUserText(path); });
  if (!text.ok()) {
    throw Error(ErrorKind::InvalidInput,
                boost::replace_all_copy(std::string(text.error().what()), shownPath(path),
                                        "the file of --token-file"));
  }
  return std::move(text.value());
}

/// None if there is no token.
std::vector<std::string> tokenHeadersOf(const ServerOptions& options) {
  const bool hasFile = !options.tokenFile.empty();
  const auto text = hasFile ? readTokenFile(options.tokenFile) : environmentValue("HENGE_TOKEN");
  if (!text) {
    return {};
  }
  const auto token = trim(*text);
  if (token.empty() ||
      std::ranges::any_of(token, [](char letter) { return letter <= ' ' || letter > '~'; })) {
    fail(ErrorKind::InvalidInput, "{} must hold one token, and nothing else",
         hasFile ? "The file of --token-file" : "HENGE_TOKEN");
  }
  return {fmt::format("Authorization: Bearer {}", token)};
}

std::string authoritiesOf(const ServerOptions& options) {
  if (options.authorityFile.empty()) {
    return "";
  }
  auto text = attempt([&] { return readUserText(options.authorityFile); });
  if (!text.ok()) {
    fail(ErrorKind::InvalidInput, "--ca-cert takes certificates in PEM form. {}", text.error().what());
  }
  if (text.value().find("-----BEGIN CERTIFICATE-----") == std::string::npos) {
    fail(ErrorKind::InvalidInput, "--ca-cert takes certificates in PEM form, and {} holds none",
         shownPath(options.authorityFile));
  }
  return std::move(text.value());
}

class HttpAnswer final : public ServerAnswer {
 public:
  HttpAnswer(const TransferRequest& request, Millis timeout, const WorkContext& work, std::string server)
      : transfer_(request, timeout, work), server_(std::move(server)) {}

  [[nodiscard]] long status() const override { return transfer_.status(); }
  [[nodiscard]] std::string header(const char* name) const override { return transfer_.header(name); }

  std::string nextPiece() override {
    std::string piece(64 * kKiB, '\0');
    try {
      piece.resize(transfer_.readSome(piece));
    } catch (const Error& error) {
      fail(error.kind(), "The answer from Henge at [{}] broke off: {}", server_, error.what());
    }
    return piece;
  }

 private:
  Transfer transfer_;
  std::string server_;
};

class HttpTransport final : public Transport {
 public:
  HttpTransport(const Url& url, const ServerOptions& options)
      : url_(url.text),
        shownUrl_(url.shown()),
        headers_(tokenHeadersOf(options)),
        authorities_(authoritiesOf(options)) {
    url_.erase(url_.find_last_not_of('/') + 1);
  }

  std::unique_ptr<ServerAnswer> open(const ServerCall& call, std::stop_token cancellation) override {
    const TransferRequest request{.url = url_ + call.path,
                                  .headers = headers_,
                                  .followsRedirects = false,
                                  .method = call.method,
                                  .body = call.body.empty() ? std::nullopt : std::optional(call.body),
                                  .connections = connections_,
                                  .contentType = call.contentType,
                                  .nextPiece = call.nextPiece,
                                  .authorities = authorities_};
    const WorkContext work{memory_, executor_, clock_, SteadyTime::max(), std::move(cancellation)};
    try {
      return std::make_unique<HttpAnswer>(request, call.timeout, work, shownUrl_);
    } catch (const Error& error) {
      // libcurl starts so when it does not trust a certificate.
      if (error.kind() == ErrorKind::InvalidInput && std::string_view(error.what()).starts_with("SSL")) {
        fail(error.kind(),
             "The certificate of [{}] is not trusted ({}); check the host in --url, and --ca-cert", shownUrl_,
             error.what());
      }
      if (error.kind() != ErrorKind::Unavailable) {
        throw;
      }
      fail(error.kind(), "No answer from Henge at [{}]: {}", shownUrl_, error.what());
    }
  }

  [[nodiscard]] std::string shown() const override { return shownUrl_; }

  [[nodiscard]] bool hasCredentials() const override {
    return !headers_.empty() || url_.find('@') != std::string::npos;
  }

 private:
  std::string url_;
  std::string shownUrl_;
  std::vector<std::string> headers_;
  std::string authorities_;
  MemoryBudget memory_{0};
  InlineExecutor executor_;
  SystemClock clock_;
  std::shared_ptr<Connections> connections_ = std::make_shared<Connections>();
};

}  // namespace

std::shared_ptr<Transport> httpTransport(const ServerOptions& options) {
  return std::make_shared<HttpTransport>(serverUrlOf(options), options);
}

}  // namespace henge::client
