// Native queries. An answer streams: the next chunk is fetched only when the client has taken the last.
#include "apps/http/gateway.hpp"
#include "base/log.hpp"
#include "query/native/native_query.hpp"

namespace henge::http {
namespace {

using ParsedQuery = std::shared_ptr<native::Query>;

class AnswerStream : public std::enable_shared_from_this<AnswerStream> {
 public:
  AnswerStream(Call call, ParsedQuery query)
      : call_(std::move(call)),
        query_(std::move(query)),
        broker_(call_.gateway.broker()),
        deadline_(call_.gateway.now() + query_->timeout) {}

  void open() {
    auto& gateway = call_.gateway;
    gateway.request(broker_,
                    OpenQuery{std::move(query_->plan), {gateway.self(), query_->timeout, query_->options}},
                    then(&AnswerStream::opened), patience());
  }

 private:
  template <class T>
  Callback<T> then(void (AnswerStream::*next)(T)) {
    return [stream = shared_from_this(), next](Result<T> result) {
      result.ok() ? ((*stream).*next)(std::move(result.value())) : stream->abandon(result.error());
    };
  }

  /// Longer than the query has, so that the broker's own error comes first.
  [[nodiscard]] Millis patience() const { return deadline_ - call_.gateway.now() + 2s; }

  void opened(OpenedQuery query) {
    cursor_ = query.cursor;
    query_->writer->nameOrigins(std::move(query.origins));
    headers_.emplace_back("X-Druid-Query-Id", query_->id);
    if (query.stale) {
      headers_.emplace_back("X-Henge-Stale", "The broker is out of contact with the coordinator");
    }
    fetch();
  }

  void fetch() {
    call_.gateway.request(broker_, FetchRows{cursor_}, then(&AnswerStream::fetched), patience());
  }

  void fetched(Chunk chunk) {
    last_ = chunk.last;
    call_.gateway.offload(
        call_.gateway.services().runtime.drivers(),
        [query = query_, chunk = std::move(chunk)] { return query->writer->write(chunk); },
        then(&AnswerStream::send));
  }

  void send(std::string json) {
    begun_ = true;
    Response part{.body = std::move(json), .headers = std::exchange(headers_, {})};
    if (!last_) {
      part.whenSent = [stream = shared_from_this(), gateway = call_.gateway.self().address](bool taken) {
        post(gateway, [stream, taken](Actor&) {
          taken ? stream->fetch() : stream->abandon({ErrorKind::Cancelled, "The client went away"});
        });
      };
    }
    call_.respond(std::move(part));
  }

  void abandon(const Error& error) {
    call_.gateway.notify(broker_, CloseCursor{cursor_});
    if (begun_) {
      log::warning("The answer to query [{}] was cut short: {}", excerpt(query_->id), error.what());
    } else {
      call_.respond(errorResponse(error));
    }
  }

  Call call_;
  ParsedQuery query_;
  Ref<BrokerProtocol> broker_;
  SteadyTime deadline_;
  CursorId cursor_;
  std::vector<std::pair<std::string, std::string>> headers_;
  bool begun_ = false;
  bool last_ = false;
};

void postQuery(const Call& call, std::string&& body) {
  call.gateway.offload(
      call.gateway.services().runtime.drivers(),
      [body = std::move(body)] { return std::make_shared<native::Query>(native::readQuery(body)); },
      call.unlessFailed([](const Call& parsed, ParsedQuery query) {
        if (query->id.empty()) {
          query->id = fmt::format("{:016x}", parsed.gateway.services().random.next());
        }
        std::make_shared<AnswerStream>(parsed, std::move(query))->open();
      }));
}

}  // namespace

std::vector<Route> queryRoutes() {
  return {{"POST", "/druid/v2", postQuery}};
}

}  // namespace henge::http
