// The steps of a request about a supervisor's kept events. Each asks the leaders and then the catalog; a
// replay or a discard goes on:
//
//   leaders publish -> rewrite the files here -> historicals load the rows -> commit -> brokers switch
#pragma once

#include "apps/http/gateway.hpp"
#include "ingest/stream/reject_rewrite.hpp"

namespace henge::http {

class RejectsRequest : public std::enable_shared_from_this<RejectsRequest> {
 public:
  /// Runs off the gateway's thread.
  using Lister = std::function<Response(const RejectListing& listing, DeepStorage& storage)>;

  struct Rewriting {
    bool replays = false;
    ReasonFilter reason;
    Response (*describe)(const RejectRewrite& rewrite) = nullptr;
  };

  RejectsRequest(Call call, std::variant<Lister, Rewriting> job);

  /// Until the commit, which alone has an effect, the request may start again.
  void start();

 private:
  /// A callback that goes on with `next`. What fails is answered, or has the request start again.
  template <class Next>
  auto step(Next next);
  void recover(const Error& error);

  void findLeaders();
  void askLeaders(std::vector<GroupReport> groups);
  void survey(SupervisorState state);
  void flush(std::set<std::string> datasources);
  void rewrite(Version version, SupervisorState state);
  void commit(RejectRewrite rewritten);

  const Call call_;
  Gateway& gateway_ = call_.gateway;
  const SupervisorId id_{call_.id};
  const std::variant<Lister, Rewriting> job_;
  const SteadyTime waitsUntil_;
  int conflicts_ = 0;

  std::vector<LiveRejects> leaders_;
  /// Each stream must have published this generation before the files are read.
  std::map<StreamKey, std::uint64_t> awaited_;
};

}  // namespace henge::http
