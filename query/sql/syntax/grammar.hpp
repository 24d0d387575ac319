// The rules of the grammar, each a method that reads what it is named after. None goes back in the input.
#pragma once

#include <map>

#include "query/sql/syntax/tokens.hpp"

namespace henge::sql::syntax {

/// How tightly an operator binds, as in Calcite. There || binds as * does.
enum class Binding : std::uint8_t { None, Or, And, Not, Is, Comparison, Membership, Sum, Product, Sign };

template <class... Nodes>
ast::Node callAt(ast::Position position, std::string_view name, Nodes... arguments) {
  ast::Node call{.kind = ast::Node::Kind::Call, .position = position, .name = std::string(name)};
  (call.arguments.push_back(std::move(arguments)), ...);
  return call;
}

/// The values of a row. Any other expression is a row of one.
std::vector<ast::Node> valuesOf(ast::Node row);

class Grammar {
 public:
  explicit Grammar(std::string_view text) : in_(text) {}

  ast::Statement statement();

 private:
  /// One level of the tree, for as long as it is being read.
  class Level {
   public:
    explicit Level(Grammar& grammar);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level();

   private:
    Grammar& grammar_;
    std::size_t heightOfSiblings_;
  };

  struct Size {
    std::size_t height = 0;
    std::size_t terms = 0;
  };

  using Sets = std::vector<std::vector<std::size_t>>;

  // parser.cpp
  ast::Assignment assignment();
  /// Notes that what was read at this level is so high, which a chain brings about without recursion.
  void reachHeight(std::size_t height);

  // ingestion.cpp
  void ingestion();
  void target(ast::Ingestion& ingestion);
  void overwrite(ast::Ingestion& ingestion);
  ast::Node partitionedBy();
  ast::Source externalTable();
  ast::TableArgument tableArgument();
  ast::Node tableValue();
  std::vector<Field> extendedColumns();

  // queries.cpp
  bool atQuery();
  bool atRestOfQuery();
  /// `first` is a query in parentheses that was read before it was known to begin a longer one.
  ast::QueryPtr query(ast::QueryPtr first = nullptr);
  ast::NamedQuery namedQuery();
  ast::Query unions(ast::QueryPtr first);
  ast::Query intersections(ast::QueryPtr first);
  ast::Query simpleQuery(ast::QueryPtr first);
  ast::Select select();
  ast::SelectItem selectItem();
  /// `keyword` stands before BY.
  std::vector<ast::OrderItem> orderBy(std::string_view keyword = "ORDER");
  void limitAndOffset(ast::Query& query);
  ast::Node rowCount();

  // group_by.cpp
  ast::GroupBy groupBy();
  Sets groupingElement(std::vector<ast::Node>& keys);
  std::vector<std::size_t> groupingKeys(std::vector<ast::Node>& keys);
  void checkSetCount(std::size_t count);

  // sources.cpp
  ast::Source joins();
  ast::Source joinedTo(ast::Source left);
  ast::Source source();
  ast::Source sourceInParentheses();
  ast::Source table();
  ast::Source appendedTables();
  ast::Source unnest();
  std::vector<std::string> columnNames();

  // expressions.cpp
  /// Stops at an operator that binds no tighter than `outer`.
  ast::Node expression(Binding outer = Binding::None);
  std::vector<ast::Node> expressions();
  Binding nextBinding();
  ast::Node prefixed();
  ast::Node infix(ast::Node left, Binding binding);
  ast::Node isTest(ast::Node left);
  ast::Node membership(ast::Node left);
  ast::Node inList(ast::Node left);

  // operands.cpp
  ast::Node operand();
  ast::Node parameter();
  ast::Node inParentheses();
  std::optional<ast::Node> keywordOperand();
  ast::Node columnOrStar();
  ast::Node caseExpression();
  bool atInterval();
  ast::Node interval();
  ast::Node jdbcEscape();

  // calls.cpp
  ast::Node call();
  /// False if the function takes a plain list.
  bool specialArguments(ast::Node& call);
  void plainArguments(ast::Node& call);
  void trimArguments(ast::Node& call);
  ast::Node timeUnit();
  void nullTreatment(ast::Node& call);
  ast::Window window();
  ast::Frame frame();
  ast::FrameEdge frameEdge();

  Tokens in_;
  ast::Statement statement_;
  /// The levels around the one being read.
  std::size_t depth_ = 0;
  /// The levels within it, so far.
  std::size_t height_ = 0;
  /// The queries that WITH has named and that are in scope. The last of a name hides the others.
  std::map<std::string, std::vector<Size>> namedQueries_;
};

}  // namespace henge::sql::syntax
