// Stands before every route: finds out who calls, and whether they have what the route needs.
// Use it only on the gateway's thread.
#pragma once

#include "apps/http/access/policy_follower.hpp"
#include "apps/http/gateway.hpp"

namespace henge::http {

RouteGroup groupOf(Need need);
std::string_view nameOf(Need need);

class Guard {
 public:
  Guard(Gateway& gateway, AccessOptions options)
      : gateway_(gateway), options_(std::move(options)), follower_(gateway, gateway.services()) {}

  [[nodiscard]] PolicyFollower& follower() { return follower_; }
  [[nodiscard]] bool isAccessControlOn() const;

  /// Whether the request had better wait for the policy, which is on its way.
  [[nodiscard]] bool awaitsPolicy(Need need) const;

  struct Verdict {
    /// As far as that was found out.
    CallerPtr caller;
    std::optional<Error> refusal{};
  };

  /// Checks all that the request's head tells. `subject` is what stood for the path's first star.
  [[nodiscard]] Verdict check(const Request& request, Need need, std::string_view subject) const;

  /// The caller with the rights of a token, whose secret did not come in a header. Throws Unauthenticated.
  [[nodiscard]] Caller identify(Caller caller, const std::string& hash) const;

 private:
  void checkHost(std::string_view host) const;
  void admit(Caller& caller, const Request& request, Need need, std::string_view subject) const;

  Gateway& gateway_;
  AccessOptions options_;
  PolicyFollower follower_;
  std::shared_ptr<const Policy> noPolicy_ = std::make_shared<Policy>();
};

/// Goes on with `next` if the caller has what is needed of the task or supervisor in the path, and else
/// responds itself. At once, for other needs.
void checkSubject(const Call& call, Need need, std::function<void(const Call&)> next);

/// The same for all the datasources that a supervisor of that id has had, or if there was none, for that of
/// `stream`.
void checkSupervisor(const Call& call, Right right, const StreamKey& stream,
                     std::function<void(const Call&)> next);

}  // namespace henge::http
