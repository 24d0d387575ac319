#include "ingest/parse/transform_lookups.hpp"

namespace henge {
namespace {

void forEachNamedLookup(Expr& expr, const std::function<void(Expr&)>& visit) {
  forEachNode(expr, [&](Expr& node) {
    if (node.kind == Expr::Kind::Lookup && !node.name.empty()) {
      visit(node);
    }
  });
}

}  // namespace

void addLookupsOf(Expr expr, std::set<std::string>& names) {
  forEachNamedLookup(expr, [&](const Expr& node) { names.insert(node.name); });
}

void fillLookups(Expr& expr, const NamedLookups& lookups) {
  forEachNamedLookup(expr, [&](Expr& node) {
    const auto found = lookups.find(node.name);
    if (found == lookups.end()) {
      fail(ErrorKind::InvalidInput, "There is no lookup [{}], which the spec names", excerpt(node.name));
    }
    node.data = found->second.table;
  });
}

void fillLookups(TransformSpec& spec, const NamedLookups& lookups) {
  for (auto& transform : spec.transforms) {
    fillLookups(transform.expr, lookups);
  }
  if (spec.filter) {
    fillLookups(*spec.filter, lookups);
  }
}

}  // namespace henge
