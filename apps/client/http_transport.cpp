#include "apps/client/transport.hpp"
#include "base/bytes.hpp"
#include "storage/remote/transfer.hpp"
#include "storage/remote/url.hpp"

namespace henge::client {
namespace {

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
  explicit HttpTransport(const Url& url) : url_(url.text), shownUrl_(url.shown()) {
    url_.erase(url_.find_last_not_of('/') + 1);
  }

  std::unique_ptr<ServerAnswer> open(const ServerCall& call, std::stop_token cancellation) override {
    const TransferRequest request{.url = url_ + call.path,
                                  .followsRedirects = false,
                                  .method = call.method,
                                  .body = call.body.empty() ? std::nullopt : std::optional(call.body),
                                  .connections = connections_,
                                  .contentType = call.contentType,
                                  .nextPiece = call.nextPiece};
    const WorkContext work{memory_, executor_, clock_, SteadyTime::max(), std::move(cancellation)};
    try {
      return std::make_unique<HttpAnswer>(request, call.timeout, work, shownUrl_);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unavailable) {
        throw;
      }
      fail(error.kind(), "No answer from Henge at [{}]: {}", shownUrl_, error.what());
    }
  }

  [[nodiscard]] std::string shown() const override { return shownUrl_; }

 private:
  std::string url_;
  std::string shownUrl_;
  MemoryBudget memory_{0};
  InlineExecutor executor_;
  SystemClock clock_;
  std::shared_ptr<Connections> connections_ = std::make_shared<Connections>();
};

}  // namespace

std::shared_ptr<Transport> httpTransport(const std::string& url) {
  auto parsed =
      attempt([&] { return parseUrl(url.find("://") == std::string::npos ? "http://" + url : url); });
  if (!parsed.ok() || !parsed.value().scheme.starts_with("http")) {
    fail(ErrorKind::InvalidInput, "--url takes a server's address, such as http://HOST:8888");
  }
  return std::make_shared<HttpTransport>(parsed.value());
}

}  // namespace henge::client
