// Native queries. An answer streams: the next chunk is fetched only when the client has taken the last.
#include "apps/http/gateway.hpp"
#include "base/log.hpp"
#include "query/cache/cached_form.hpp"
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
        deadline_(call_.gateway.now() + query_->timeout),
        cursor_{call_.gateway.services().random.next()},
        headers_{{"X-Druid-Query-Id", query_->id}} {}

  void open() {
    auto& gateway = call_.gateway;
    gateway.request(
        broker_,
        OpenQuery{
            std::move(query_->plan), {gateway.self(), query_->timeout, query_->options}, cursor_, query_->id},
        then(&AnswerStream::started), patience());
    whenAbandoned_.emplace(
        call_.abandoned, [address = gateway.self().address, broker = broker_, cursor = cursor_] {
          post(address, [broker, cursor](Actor& actor) { actor.notify(broker, CloseCursor{cursor}); });
        });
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

  void started(QueryStart start) {
    if (const auto* refused = std::get_if<RefusedQuery>(&start)) {
      refuse(tooManyQueriesResponse(refused->reason));
      return;
    }
    auto& query = std::get<OpenedQuery>(start);
    query_->writer->nameOrigins(std::move(query.origins));
    if (query.stale) {
      headers_.emplace_back("X-Henge-Stale", "The broker is out of contact with the coordinator");
    }
    if (query.askedCache) {
      headers_.emplace_back("X-Henge-Cache", query.cached ? "hit" : "miss");
    }
    if (query.cached) {
      last_ = true;
      write([cached = *query.cached] { return decodeFromCache(cached); });
    } else {
      fetch();
    }
  }

  void proceed() { query_->writer->hasRowsLeft() ? write({}) : fetch(); }

  void fetch() {
    call_.gateway.request(broker_, FetchRows{cursor_}, then(&AnswerStream::fetched), patience());
  }

  void fetched(Chunk chunk) {
    last_ = chunk.last;
    write([chunk = std::move(chunk)] { return chunk; });
  }

  /// Without `read`, goes on with the chunk before.
  void write(std::function<Chunk()> read) {
    call_.gateway.offload(
        call_.gateway.services().runtime.drivers(),
        [query = query_, read = std::move(read)] {
          if (read) {
            query->writer->add(read());
          }
          return query->writer->write();
        },
        then(&AnswerStream::send));
  }

  void send(std::string json) {
    begun_ = true;
    Response part{.body = std::move(json), .headers = std::exchange(headers_, {})};
    if (!last_ || query_->writer->hasRowsLeft()) {
      part.whenSent = [stream = shared_from_this(), gateway = call_.gateway.self().address](bool taken) {
        post(gateway, [stream, taken](Actor&) {
          taken ? stream->proceed() : stream->abandon({ErrorKind::Cancelled, "The client went away"});
        });
      };
    }
    call_.respond(std::move(part));
  }

  void abandon(const Error& error) {
    call_.gateway.notify(broker_, CloseCursor{cursor_});
    if (begun_) {
      log::warning("The answer to query [{}] was cut short: {}", excerpt(query_->id),
                   call_.abandoned.stop_requested() ? "The client went away" : error.what());
    } else {
      refuse(queryErrorResponse(error));
    }
  }

  void refuse(Response refusal) {
    refusal.headers = std::move(headers_);
    call_.respond(std::move(refusal));
  }

  Call call_;
  ParsedQuery query_;
  Ref<BrokerProtocol> broker_;
  SteadyTime deadline_;
  CursorId cursor_;
  std::vector<std::pair<std::string, std::string>> headers_;
  std::optional<std::stop_callback<std::function<void()>>> whenAbandoned_;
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

void cancelQuery(const Call& call, std::string&& /*body*/) {
  call.gateway.askBrokers(CancelQuery{call.id}, [call](const auto&) { call.respond({{}, 202}); });
}

}  // namespace

std::vector<Route> queryRoutes() {
  return {{"POST", "/druid/v2", postQuery}, {"DELETE", "/druid/v2/*", cancelQuery}};
}

}  // namespace henge::http
