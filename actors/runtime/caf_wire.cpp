#include "actors/runtime/caf_wire.hpp"

namespace henge::wire {
namespace {

/// Raised when nodes of different releases could misread each other.
constexpr std::uint32_t kWireVersion = 1;

}  // namespace

caf::error writeParcel(caf::serializer& sink, const Parcel& parcel,
                       void (*writeBody)(MessageWriter&, const void*)) {
  MessageWriter out;
  out.varint(kWireVersion);
  codec::write(out, parcel.body != nullptr);
  parcel.body ? writeBody(out, parcel.body.get()) : codec::write(out, parcel.failure);
  auto bytes = out.take();
  std::vector<caf::strong_actor_ptr> handles;
  std::ranges::transform(out.addresses, std::back_inserter(handles), handleOf);
  return sink(bytes, handles);
}

caf::error readParcel(caf::deserializer& source, Parcel& parcel, Erased (*readBody)(MessageReader&)) {
  std::string bytes;
  std::vector<caf::strong_actor_ptr> handles;
  if (auto problem = source(bytes, handles)) {
    return problem;
  }
  MessageReader in{ByteReader(bytes), {}};
  std::ranges::transform(handles, std::back_inserter(in.addresses), addressOf);
  parcel = Parcel::of(attempt([&] {
    if (const auto version = in.varint(); version != kWireVersion) {
      fail(ErrorKind::Corrupt, "Another node sends messages of version {}, and this one reads {}", version,
           kWireVersion);
    }
    if (!codec::read<bool>(in)) {
      const auto failure = codec::read<Failure>(in);
      throw Error(failure.kind, failure.message);
    }
    return readBody(in);
  }));
  return caf::none;
}

}  // namespace henge::wire
