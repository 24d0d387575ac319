#include "query/sql/planner/planning.hpp"

#include "query/expression/preparation.hpp"

namespace henge::sql::planner {
namespace {

constexpr std::size_t kMaxParts = 512;
constexpr std::size_t kMaxPlanTerms = 2'000'000;
constexpr std::size_t kBytesPerTerm = 64;

}  // namespace

Planning::Planning(const Catalog& catalog, const Settings& settings,
                   std::optional<std::span<const Typed>> parameters, std::size_t parameterCount)
    : catalog_(catalog),
      settings_(settings),
      parameters_(parameters),
      parameterTypes_(parameterCount, {TypeKind::Varchar}) {
  for (const auto& [name, fields] : catalog.datasources) {
    for (const auto& field : fields) {
      while (field.name.starts_with(namePrefix_)) {
        namePrefix_ += '$';
      }
    }
  }
}

std::string Planning::freshName() {
  return namePrefix_ + std::to_string(names_++);
}

Typed Planning::valueOf(const ast::Node& parameter) const {
  if (!parameters_) {
    return {};
  }
  const auto place = static_cast<std::size_t>(std::get<std::int64_t>(parameter.value));
  if (place >= parameters_->size()) {
    failAt(parameter.position, "No value is bound to parameter {}", place + 1);
  }
  return (*parameters_)[place];
}

void Planning::noteUse(const ast::Node& node, const Type& type) {
  if (node.kind == NodeKind::Parameter && type.kind != TypeKind::Null) {
    parameterTypes_.at(std::get<std::int64_t>(node.value)) = type;
  }
}

void Planning::grow(Size more, ast::Position position) {
  size_.parts += more.parts;
  size_.terms += more.terms;
  if (size_.parts > kMaxParts) {
    failAt(position,
           "A statement may have at most {} queries, tables and windows, counting a WITH at each use",
           kMaxParts);
  }
  if (size_.terms > kMaxPlanTerms) {
    failAt(position, "The statement has more than {} terms once its stars, aliases and WITHs are written out",
           kMaxPlanTerms);
  }
  Preparation::addTerms(more.terms);
}

void checkListLength(std::size_t items, std::string_view list, ast::Position position) {
  if (items > kMaxListItems) {
    failAt(position, "{} has {} items, and at most {} are allowed", list, items, kMaxListItems);
  }
}

std::size_t termsOf(const Expr& expr) {
  const auto* text = std::get_if<std::string>(&expr.value);
  std::size_t terms = 1 + ((expr.name.size() + (text == nullptr ? 0 : text->size())) / kBytesPerTerm);
  for (const auto& argument : expr.arguments) {
    terms += termsOf(argument);
  }
  return terms;
}

}  // namespace henge::sql::planner
