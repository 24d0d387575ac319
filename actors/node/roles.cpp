#include "actors/node/roles.hpp"

#include "actors/node/directory.hpp"
#include "actors/node/storage_identity.hpp"

namespace henge {

void Roles::prepare(Role role, const std::vector<NodeInfo>& others, Callback<Done> then) {
  using Prepared = std::pair<RoleStores, std::string>;
  const auto open = [role, others, &services = services_, options = options_, stores = stores_,
                     node = own_]() mutable {
    if (usesDeepStorage(role) && node.storageId.empty()) {
      node.storageId = sharedStorageId(services.deepStorage, others);
      leaveMark(node, services.deepStorage);
    }
    stores.open(role, services, options);
    return Prepared(std::move(stores), node.storageId);
  };
  member_.offload(services_.runtime.drivers(), open, [this, then = std::move(then)](Result<Prepared> opened) {
    then(attempt([&] { std::tie(stores_, own_.storageId) = std::move(opened.value()); }));
  });
}

void Roles::takeOverCatalog(Callback<Position> then) {
  member_.offload(
      services_.runtime.drivers(),
      [store = stores_.metadata, writer = services_.random.next(), time = services_.runtime.clock().now()] {
        return store->takeOver(writer, time);
      },
      std::move(then));
}

void Roles::begin(Role role, Position term, std::function<void()> whenEnded) {
  const auto& tenure = tenures_[role] = beginTenure(role, term, {services_, options_, stores_}, own_);
  watches_[role] = member_.watch(tenure.actors.front(), std::move(whenEnded));
  changed_();
}

void Roles::end(Role role, std::function<void()> then) {
  member_.cancel(watches_[role]);
  const auto tenure = tenures_.extract(role);
  auto actors = tenure ? tenure.mapped().actors : std::vector<Ref<Protocol<>>>();
  for (const auto& actor : actors) {
    stopActor(actor);
  }
  unlist(role, own_);
  changed_();
  awaitEndOf(std::move(actors), std::move(then));
}

void Roles::awaitEndOf(std::vector<Ref<Protocol<>>> actors, std::function<void()> then) {
  if (actors.empty()) {
    then();
    return;
  }
  const auto last = actors.back();
  actors.pop_back();
  member_.watch(last,
                [this, actors = std::move(actors), then = std::move(then)] { awaitEndOf(actors, then); });
}

std::optional<Role> Roles::roleOf(const Ref<Protocol<>>& actor) const {
  for (const auto& [role, tenure] : tenures_) {
    if (std::ranges::count(tenure.actors, actor) > 0) {
      return role;
    }
  }
  return std::nullopt;
}

std::vector<Ref<DirectoryUser>> Roles::users() const {
  auto users = options_.users;
  for (const auto& [role, tenure] : tenures_) {
    std::ranges::copy(tenure.users, std::back_inserter(users));
  }
  return users;
}

}  // namespace henge
