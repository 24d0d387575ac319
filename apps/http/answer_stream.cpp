#include "apps/http/answer_stream.hpp"

#include "base/log.hpp"

namespace henge::http {
namespace {

class AnswerStream : public std::enable_shared_from_this<AnswerStream> {
 public:
  AnswerStream(Call call, InquiryPtr inquiry, native::Query& query, AnswerHead head)
      : call_(std::move(call)),
        cursor_(std::move(inquiry), query.timeout, query.options),
        writer_(std::move(query.writer)),
        head_(std::move(head)) {
    head_.headers.emplace_back("X-Druid-Query-Id", cursor_.id());
  }

  void open(Plan plan, std::shared_ptr<StagedPlan> stages) {
    openInStages(cursor_, std::move(plan), std::move(stages), then(&AnswerStream::started));
    whenAbandoned_.emplace(call_.abandoned, cursor_.closer());
  }

 private:
  template <class T>
  Callback<T> then(void (AnswerStream::*next)(T)) {
    return [stream = shared_from_this(), next](Result<T> result) {
      result.ok() ? ((*stream).*next)(std::move(result.value())) : stream->abandon(result.error());
    };
  }

  void started(QueryStart start) {
    if (const auto* refused = std::get_if<RefusedQuery>(&start)) {
      abandon({ErrorKind::TooMany, refused->reason});
      return;
    }
    auto& query = std::get<OpenedQuery>(start);
    writer_->nameOrigins(std::move(query.origins));
    if (query.stale) {
      head_.headers.emplace_back("X-Henge-Stale", "The broker is out of contact with the coordinator");
    }
    if (query.askedCache) {
      head_.headers.emplace_back("X-Henge-Cache", query.cached ? "hit" : "miss");
    }
    proceed();
  }

  void proceed() { writer_->hasRowsLeft() ? write({}) : cursor_.fetch(then(&AnswerStream::fetched)); }

  void fetched(Chunk chunk) {
    last_ = chunk.last;
    write(std::move(chunk));
  }

  /// Without a chunk, goes on with the one before.
  void write(std::optional<Chunk> chunk) {
    call_.gateway.offload(
        call_.gateway.services().runtime.drivers(),
        [writer = writer_, chunk = std::move(chunk)]() mutable {
          if (chunk) {
            writer->add(std::move(*chunk));
          }
          return writer->write();
        },
        then(&AnswerStream::send));
  }

  void send(std::string text) {
    Response part{.body = std::move(text), .contentType = head_.contentType};
    if (!std::exchange(begun_, true)) {
      part.headers = std::move(head_.headers);
      std::ranges::move(head_.headersOfRows, std::back_inserter(part.headers));
      cursor_.inquiry().addHeadersTo(part);
    }
    if (!last_ || writer_->hasRowsLeft()) {
      part.whenSent = [stream = shared_from_this(), gateway = call_.gateway.self().address](bool taken) {
        post(gateway, [stream, taken](Actor&) {
          taken ? stream->proceed() : stream->abandon({ErrorKind::Cancelled, "The client went away"});
        });
      };
    }
    const bool isLast = !part.whenSent;
    cursor_.inquiry().record().bytes += part.body.size();
    call_.respond(std::move(part));
    if (isLast) {
      cursor_.inquiry().finish();
    }
  }

  void abandon(const Error& error) {
    cursor_.close();
    cursor_.inquiry().finish(error);
    if (begun_) {
      log::warning("The answer to query [{}] was cut short: {}", excerpt(cursor_.id()),
                   call_.abandoned.stop_requested() ? "The client went away" : error.what());
    } else {
      refuse(queryErrorResponse(error));
    }
  }

  void refuse(Response refusal) {
    std::ranges::move(head_.headers, std::back_inserter(refusal.headers));
    cursor_.inquiry().addHeadersTo(refusal);
    call_.respond(std::move(refusal));
  }

  Call call_;
  QueryCursor cursor_;
  std::shared_ptr<native::ResultWriter> writer_;
  AnswerHead head_;
  std::optional<std::stop_callback<std::function<void()>>> whenAbandoned_;
  bool begun_ = false;
  bool last_ = false;
};

}  // namespace

void streamAnswer(const Call& call, InquiryPtr inquiry, native::Query query, AnswerHead head,
                  std::shared_ptr<StagedPlan> stages) {
  std::make_shared<AnswerStream>(call, std::move(inquiry), query, std::move(head))
      ->open(std::move(query.plan), std::move(stages));
}

}  // namespace henge::http
