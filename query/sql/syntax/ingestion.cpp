// INSERT and REPLACE, and the table functions that read files for them.
#include "base/text.hpp"
#include "query/sql/syntax/grammar.hpp"
#include "query/sql/syntax/literals.hpp"

namespace henge::sql::syntax {
namespace {

/// Also TYPE('COMPLEX<thetaSketch>'), which holds one of Druid's names.
Type readColumnType(Tokens& in) {
  if (!in.accept({"TYPE", "("})) {
    return readType(in);
  }
  const auto position = in.position();
  const auto name = in.string("the name of a type");
  in.expect(")");
  const auto type = typeNamed(name);
  if (!type) {
    ast::failAt(position, "There is no type [{}]", excerpt(name));
  }
  return *type;
}

}  // namespace

void Grammar::ingestion() {
  ast::Ingestion ingestion{.position = in_.position(), .replaces = in_.take().is("REPLACE")};
  in_.expect("INTO");
  target(ingestion);
  if (ingestion.replaces) {
    overwrite(ingestion);
  }
  statement_.query = query();
  if (!in_.accept({"PARTITIONED", "BY"})) {
    in_.unexpected(fmt::format("PARTITIONED BY, which {} needs after its query, as in PARTITIONED BY DAY",
                               ingestion.verb()));
  }
  ingestion.partitionedBy = partitionedBy();
  ingestion.clusteredBy = orderBy("CLUSTERED");
  statement_.ingestion = std::move(ingestion);
}

void Grammar::target(ast::Ingestion& ingestion) {
  if (in_.at({"EXTERN", "("})) {
    in_.unsupported("An export INTO EXTERN");
  }
  const auto position = in_.position();
  const auto path = table().path;
  if (path.size() > 2 || (path.size() == 2 && path[0] != "druid")) {
    ast::failAt(position, "{} writes only into a datasource. A name with a dot needs double quotes",
                ingestion.verb());
  }
  ingestion.targetPosition = position;
  ingestion.target = path.back();
  if (in_.at("(") && (in_.peek(2).is(",") || in_.peek(2).is(")"))) {
    ast::failAt(in_.position(), "{} takes no list of columns; name them with AS in the query",
                ingestion.verb());
  }
}

void Grammar::overwrite(ast::Ingestion& ingestion) {
  if (in_.accept({"OVERWRITE", "WHERE"})) {
    ingestion.overwriteWhere = expression();
  } else if (!in_.accept({"OVERWRITE", "ALL"})) {
    in_.unexpected("OVERWRITE ALL, or OVERWRITE WHERE and a condition on __time");
  }
}

ast::Node Grammar::partitionedBy() {
  const auto position = in_.position();
  if (in_.accept({"ALL", "TIME"})) {
    return literalAt(position, "ALL", TypeKind::Varchar);
  }
  if (in_.atName() && !in_.peek(1).is("(")) {
    return literalAt(position, in_.take().text, TypeKind::Varchar);
  }
  return expression();
}

ast::Source Grammar::externalTable() {
  ast::Source source{.kind = ast::Source::Kind::External, .position = in_.position()};
  in_.accept({"TABLE", "("});
  if (!in_.atAnyOf({"EXTERN", "HTTP", "INLINE", "LOCALFILES", "S3"})) {
    if (in_.peek().kind == Token::Kind::Word) {
      in_.unsupported(fmt::format("The table function {}", in_.peek().text));
    }
    in_.unexpected("a table function, such as EXTERN");
  }
  ast::TableCall call{.function = in_.take().text};
  in_.expect("(");
  do {
    call.arguments.push_back(tableArgument());
  } while (in_.accept(","));
  in_.expect(")");
  in_.expect(")");
  if (in_.accept("EXTEND") || in_.at("(")) {
    call.columns = extendedColumns();
  }
  source.call = std::make_shared<const ast::TableCall>(std::move(call));
  return source;
}

ast::TableArgument Grammar::tableArgument() {
  ast::TableArgument argument;
  if (in_.peek(1).is("=>")) {
    argument.name = in_.anyName();
    in_.take();
  }
  if (!in_.at({"ARRAY", "["})) {
    argument.value = tableValue();
    return argument;
  }
  argument.value = callAt(in_.position(), "ARRAY");
  in_.accept({"ARRAY", "["});
  do {
    argument.value.arguments.push_back(tableValue());
  } while (in_.accept(","));
  in_.expect("]");
  return argument;
}

ast::Node Grammar::tableValue() {
  const auto position = in_.position();
  if (in_.at("?")) {
    return parameter();
  }
  if (in_.peek().kind == Token::Kind::Number || in_.atAnyOf({"TRUE", "FALSE", "NULL"})) {
    return operand();
  }
  return literalAt(position, in_.string("a parameter, a number or a string"), TypeKind::Varchar);
}

std::vector<Field> Grammar::extendedColumns() {
  std::vector<Field> columns;
  in_.expect("(");
  do {
    auto name = in_.name("the name of a column");
    columns.push_back({std::move(name), readColumnType(in_)});
  } while (in_.accept(","));
  in_.expect(")");
  return columns;
}

}  // namespace henge::sql::syntax
