#include "actors/runtime/caf_wire.hpp"

#include <caf/actor_system.hpp>
#include <caf/execution_unit.hpp>

#include "actors/runtime/addresses.hpp"

namespace henge::wire {

caf::error writeParcel(caf::serializer& sink, const Parcel& parcel,
                       void (*writeBody)(MessageWriter&, const void*)) {
  MessageWriter out;
  codec::write(out, parcel.body != nullptr);
  parcel.body ? writeBody(out, parcel.body.get()) : codec::write(out, parcel.failure);
  auto bytes = out.take();
  std::vector<std::pair<caf::node_id, caf::actor_id>> names;
  for (const auto& address : out.addresses) {
    const auto addressee = addresseeOf(address);
    const auto name = addressee ? addressee->name : ActorName();
    names.emplace_back(name.node, name.id);
  }
  return sink(bytes, names);
}

caf::error readParcel(caf::deserializer& source, Parcel& parcel, Erased (*readBody)(MessageReader&)) {
  std::string bytes;
  std::vector<std::pair<caf::node_id, caf::actor_id>> names;
  if (auto problem = source(bytes, names)) {
    return problem;
  }
  MessageReader in{ByteReader(bytes), {}};
  auto& book = dynamic_cast<const ConfigurationWithAddresses&>(source.context()->system().config()).addresses;
  for (const auto& [node, id] : names) {
    in.addresses.push_back(id == 0 ? nullptr : book.addressOf({node, id}));
  }
  parcel = Parcel::of(attempt([&] {
    if (!codec::read<bool>(in)) {
      const auto failure = codec::read<Failure>(in);
      throw Error(failure.kind, failure.message);
    }
    return readBody(in);
  }));
  return caf::none;
}

}  // namespace henge::wire
