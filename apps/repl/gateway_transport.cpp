#include "apps/repl/gateway_transport.hpp"

#include <condition_variable>
#include <deque>

namespace henge::repl {
namespace {

using PieceTaker = std::function<void(std::optional<std::string>)>;

/// What the gateway has for the caller. Thread-safe.
class Inbox {
 public:
  /// The last copy of the responder has gone.
  struct HangUp {};
  using Letter = std::variant<http::Response, PieceTaker, HangUp>;

  void put(Letter letter) {
    std::unique_lock lock(mutex_);
    if (isClosed_) {
      lock.unlock();
      refuse(letter);
      return;
    }
    letters_.push_back(std::move(letter));
    arrived_.notify_one();
  }

  Letter take(Millis timeout, const std::stop_token& cancellation) {
    std::unique_lock lock(mutex_);
    const bool hasOne = arrived_.wait_for(lock, cancellation, timeout, [&] { return !letters_.empty(); });
    if (cancellation.stop_requested()) {
      fail(ErrorKind::Cancelled, "Cancelled");
    }
    if (!hasOne) {
      fail(ErrorKind::Timeout, "There was no answer for {} s", timeout / 1s);
    }
    auto letter = std::move(letters_.front());
    letters_.pop_front();
    return letter;
  }

  void close() {
    std::unique_lock lock(mutex_);
    isClosed_ = true;
    const auto unread = std::exchange(letters_, {});
    lock.unlock();
    std::ranges::for_each(unread, refuse);
  }

 private:
  static void refuse(const Letter& letter) {
    if (const auto* part = std::get_if<http::Response>(&letter); part != nullptr && part->whenSent) {
      part->whenSent(false);
    } else if (const auto* taker = std::get_if<PieceTaker>(&letter)) {
      (*taker)(std::nullopt);
    }
  }

  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<Letter> letters_;
  bool isClosed_ = false;
};

class GatewayAnswer final : public client::ServerAnswer {
 public:
  GatewayAnswer(const client::ServerCall& call, std::stop_token cancellation)
      : call_(call), cancellation_(std::move(cancellation)) {}
  GatewayAnswer(const GatewayAnswer&) = delete;
  GatewayAnswer& operator=(const GatewayAnswer&) = delete;

  ~GatewayAnswer() override {
    abandoned_.request_stop();
    inbox_->close();
  }

  void begin(const RunningNode& node) {
    const auto mark = std::min(call_.path.size(), call_.path.find('?'));
    http::Request request{.method = call_.method,
                          .path = call_.path.substr(0, mark),
                          .query = call_.path.substr(std::min(call_.path.size(), mark + 1)),
                          .body = std::string(call_.body),
                          .abandoned = abandoned_.get_token(),
                          .contentType = call_.contentType,
                          .readBody = [inbox = inbox_](PieceTaker take) { inbox->put(std::move(take)); },
                          .isInProcess = true};
    node.withGateway([request = std::move(request), respond = makeResponder()](
                         http::Gateway& gateway) mutable { gateway.handle(std::move(request), respond); });
    head_ = nextPart();
  }

  [[nodiscard]] long status() const override { return head_.status; }

  [[nodiscard]] std::string header(const char* name) const override {
    const auto found =
        std::ranges::find_if(head_.headers, [&](const auto& one) { return one.first == name; });
    return found == head_.headers.end() ? "" : found->second;
  }

  std::string nextPiece() override {
    auto piece = std::exchange(head_.body, {});
    while (piece.empty() && hasMore_) {
      piece = nextPart().body;
    }
    return piece;
  }

 private:
  [[nodiscard]] http::Responder makeResponder() const {
    const std::shared_ptr<Inbox> line(inbox_.get(),
                                      [inbox = inbox_](Inbox*) { inbox->put(Inbox::HangUp()); });
    return [line](http::Response part) { line->put(std::move(part)); };
  }

  http::Response nextPart() {
    for (;;) {
      auto letter = inbox_->take(call_.timeout, cancellation_);
      if (auto* part = std::get_if<http::Response>(&letter)) {
        const auto whenSent = std::exchange(part->whenSent, nullptr);
        hasMore_ = whenSent != nullptr;
        if (whenSent) {
          whenSent(true);
        }
        return std::move(*part);
      }
      if (std::holds_alternative<Inbox::HangUp>(letter)) {
        fail(ErrorKind::Unavailable, "The answer broke off");
      }
      auto piece = attempt([&] { return call_.nextPiece ? call_.nextPiece() : std::string(); });
      std::get<PieceTaker>(letter)(piece.ok() ? std::optional(std::move(piece.value())) : std::nullopt);
      std::ignore = piece.value();
    }
  }

  const client::ServerCall& call_;
  std::stop_token cancellation_;
  std::shared_ptr<Inbox> inbox_ = std::make_shared<Inbox>();
  std::stop_source abandoned_;
  http::Response head_;
  bool hasMore_ = false;
};

class GatewayTransport final : public client::Transport {
 public:
  explicit GatewayTransport(const RunningNode& node) : node_(node) {}

  std::unique_ptr<client::ServerAnswer> open(const client::ServerCall& call,
                                             std::stop_token cancellation) override {
    if (cancellation.stop_requested()) {
      fail(ErrorKind::Cancelled, "Cancelled");
    }
    if (call.body.size() > http::kMaxBodyBytes) {
      fail(ErrorKind::ResourceLimit, "A request may have {} MiB", http::kMaxBodyBytes / kMiB);
    }
    auto answer = std::make_unique<GatewayAnswer>(call, std::move(cancellation));
    answer->begin(node_);
    return answer;
  }

  [[nodiscard]] std::string shown() const override { return "this node"; }

 private:
  const RunningNode& node_;
};

}  // namespace

std::shared_ptr<client::Transport> gatewayTransport(const RunningNode& node) {
  return std::make_shared<GatewayTransport>(node);
}

}  // namespace henge::repl
