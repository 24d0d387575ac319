#include "query/cache/cached_form.hpp"

#include "base/codec.hpp"

namespace henge {

Digest digestOfPlan(Plan plan) {
  forEachExpr(plan, [](Expr& root) {
    forEachNode(root, [](Expr& node) {
      if (node.kind == Expr::Kind::Lookup && !node.name.empty()) {
        node.data = {};
      }
    });
  });
  return digestOf(codec::encode(plan));
}

std::optional<Blob> encodeForCache(const Chunk& first) {
  if (!first.last) {
    return std::nullopt;
  }
  auto bytes = codec::encode(first);
  bytes.shrink_to_fit();
  return bytes.size() <= kMaxCachedBytes ? std::optional(Blob(std::move(bytes))) : std::nullopt;
}

Chunk decodeFromCache(const Blob& cached) {
  return codec::decode<Chunk>(cached.bytes());
}

}  // namespace henge
