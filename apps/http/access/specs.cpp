#include "apps/http/access/specs.hpp"

#include "ingest/task/task.hpp"
#include "storage/policy/policy.hpp"

namespace henge::http {

void requireReach(const Caller& caller, const Reach& reach) {
  if (reach.kind != Reach::Kind::Place) {
    caller.require(reach.kind == Reach::Kind::JavaScript ? Privilege::JavaScript : Privilege::Sources,
                   reach.what);
  } else if (!caller.rights.has(Privilege::Sources) &&
             !caller.policy->sources.contain(reach.what, caller.name)) {
    caller.require(Privilege::Sources,
                   fmt::format("[{}], which is not among the policy's sources", excerpt(reach.what)));
  }
}

TaskEntry describeTaskAs(const Caller& caller, std::string_view spec, std::uint64_t maxTimeChunks) {
  auto task = readAs(caller, [&] { return describeTask(spec, maxTimeChunks); });
  caller.require(task.effect == TaskEffect::Kill ? Right::Admin : Right::Write, task.datasource);
  for (const auto& read : task.reads) {
    caller.require(Right::Read, read.datasource);
  }
  task.postedBy = caller.name;
  return task;
}

}  // namespace henge::http
