#include "apps/http/access/caller.hpp"

#include "storage/task_entry.hpp"

namespace henge::http {

bool Caller::maySee(const TaskEntry& task) const {
  const auto readsFrom = [&](const SegmentChoice& choice) { return mayRead(choice.datasource); };
  const bool isOwn = task.postedBy == name && may(Right::Write, task.datasource);
  return (isOwn || mayRead(task.datasource)) && std::ranges::all_of(task.reads, readsFrom);
}

void Caller::require(Right right, std::string_view datasource) const {
  if (!may(right, datasource)) {
    fail(ErrorKind::Forbidden, "Token [{}] has no {} right on datasource [{}]", name, nameOf(right),
         excerpt(datasource));
  }
}

void Caller::require(Privilege privilege, std::string_view purpose) const {
  if (!rights.has(privilege)) {
    fail(ErrorKind::Forbidden, "Token [{}] needs the privilege [{}] for {}", name, nameOf(privilege),
         purpose);
  }
}

void Caller::requireSomeWrite() const {
  if (rights.write.patterns.empty() && rights.admin.patterns.empty()) {
    fail(ErrorKind::Forbidden, "Token [{}] has no write right on any datasource", name);
  }
}

void Caller::requireClusterAdmin(std::string_view purpose) const {
  if (!rights.isClusterAdmin()) {
    fail(ErrorKind::Forbidden, "Token [{}] needs the admin right on [*] for {}", name, purpose);
  }
}

}  // namespace henge::http
