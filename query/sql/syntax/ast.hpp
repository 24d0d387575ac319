// A statement as it was written. Names are not yet resolved, and nothing is checked but the grammar.
#pragma once

#include <memory>
#include <optional>

#include "base/error.hpp"
#include "query/sql/type.hpp"

namespace henge::sql::ast {

/// Both count from 1, and the column in characters.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

/// Invalid input, with its place. The message ends as Druid's do: "(line [1], column [8])".
class SqlError : public Error {
 public:
  SqlError(Position position, std::string_view problem)
      : Error(ErrorKind::InvalidInput,
              fmt::format("{} (line [{}], column [{}])", problem, position.line, position.column)),
        position_(position) {}

  [[nodiscard]] Position position() const { return position_; }

 private:
  Position position_;
};

template <class... Arguments>
[[noreturn]] void failAt(Position position, fmt::format_string<Arguments...> format,
                         Arguments&&... arguments) {
  throw SqlError(position, fmt::format(format, std::forward<Arguments>(arguments)...));
}

struct Query;
struct Window;
struct OrderItem;
using QueryPtr = std::shared_ptr<const Query>;

/// An expression. Every operator and special form is a Call, under these names:
///
///   + - * / % || = <> < <= > >=     two arguments; "-" also with one. != is <>, and a unary plus is dropped.
///   AND, OR                          a chain is one call
///   NOT                              also around what NOT IN, NOT LIKE and NOT BETWEEN negate
///   IS NULL, IS NOT NULL, IS TRUE, IS NOT TRUE, IS FALSE, IS NOT FALSE, IS [NOT] DISTINCT FROM
///   IN(x, value...)  BETWEEN(x, low, high)  LIKE(x, pattern[, escape])
///   CASE(test, result, ..., else)    the else is NULL if left out
///   CASE OF(x, value, result, ..., else)
///   ARRAY(element...)  ITEM(array, index)  ROW(value...)
///   TIMESTAMP(text), DATE(text)      the literals
///   EXTRACT(symbol, x)  FLOOR(x, symbol)  CEIL(x, symbol)
///   TIMESTAMPADD(symbol, n, x)  TIMESTAMPDIFF(symbol, x, y)
///   TRIM(symbol, characters, x)  POSITION(sought, x[, start])  SUBSTRING(x, start[, length])
///   CURRENT_TIMESTAMP(), CURRENT_DATE(), LOCALTIMESTAMP(), PI()     written without parentheses
struct Node {
  enum class Kind : std::uint8_t {
    Literal,    ///< `value`, of `type`. A number takes the minus before it, and a boolean is a long.
    Name,       ///< `path`.
    Star,       ///< `path` is what stands before it. COUNT(*) has one as its argument.
    Parameter,  ///< `value` counts from 0.
    Call,       ///< `name`, in upper case.
    Cast,       ///< Of its argument, to `type`.
    Scalar,     ///< The one value of `query`.
    Exists,
    InQuery,  ///< Whether its arguments are a row of `query`.
  };

  Kind kind = Kind::Literal;
  Position position{};
  std::string name{};
  std::vector<std::string> path{};
  Value value{};
  Type type{};
  std::vector<Node> arguments{};
  QueryPtr query{};

  // Of a call of an aggregate or window function.
  bool distinct = false;
  bool ignoresNulls = false;
  std::shared_ptr<const Node> filter{};
  std::shared_ptr<const Window> over{};
};

inline bool isRow(const Node& node) {
  return node.kind == Node::Kind::Call && node.name == "ROW";
}

struct OrderItem {
  Node key;
  bool descending = false;
  std::optional<bool> nullsFirst{};
};

struct FrameEdge {
  enum class Kind : std::uint8_t { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };

  Kind kind = Kind::CurrentRow;
  /// For Preceding and Following.
  Node offset{};
};

struct Frame {
  Position position{};
  bool countsRows = false;  ///< ROWS rather than RANGE.
  FrameEdge start{};
  FrameEdge end{};
};

struct Window {
  Position position{};
  /// The named window that it is or extends, or empty.
  std::string base{};
  std::vector<Node> partitionBy{};
  std::vector<OrderItem> orderBy{};
  std::optional<Frame> frame{};
};

struct Alias {
  /// Empty if there is none.
  std::string name{};
  std::vector<std::string> columns{};
};

struct TableArgument {
  /// As written before =>, or empty.
  std::string name{};
  /// A literal, a parameter, or an ARRAY of those.
  Node value{};
};

/// EXTERN, or one of its shorthands.
struct TableCall {
  /// In upper case.
  std::string function{};
  std::vector<TableArgument> arguments{};
  /// Of EXTEND.
  std::vector<Field> columns{};
};

/// What stands after FROM.
struct Source {
  enum class Kind : std::uint8_t {
    Table,     ///< `path`.
    Query,     ///< `query`.
    Unnest,    ///< Of `expression`.
    Append,    ///< TABLE(APPEND(...)) of the datasources in `path`.
    Join,      ///< Of `sides`. A comma is a cross join, and a chain nests to the left.
    External,  ///< `call`.
  };

  Kind kind = Kind::Table;
  Position position{};
  Alias alias{};
  std::vector<std::string> path{};
  QueryPtr query{};
  /// For a join, what follows ON.
  std::optional<Node> expression{};

  std::vector<Source> sides{};
  // Whether that side's rows without a match are given too.
  bool keepsLeft = false;
  bool keepsRight = false;
  bool isNatural = false;
  std::vector<std::string> usingColumns{};

  std::shared_ptr<const TableCall> call{};
};

struct SelectItem {
  Node value;
  std::optional<std::string> alias{};
};

/// With ROLLUP, CUBE and GROUPING SETS written out.
struct GroupBy {
  /// As written, so one may come twice.
  std::vector<Node> keys{};
  /// Places in `keys`. A plain GROUP BY has one set, and `GROUP BY ()` an empty one.
  std::vector<std::vector<std::size_t>> sets{};
};

struct Select {
  bool distinct = false;
  std::vector<SelectItem> items{};
  std::optional<Source> from{};
  std::optional<Node> where{};
  std::optional<GroupBy> groupBy{};
  std::optional<Node> having{};
  std::vector<std::pair<std::string, Window>> windows{};
};

/// VALUES.
struct Rows {
  std::vector<std::vector<Node>> rows{};
};

/// A chain of UNION ALL is one of these, with all its parts. Any other has two.
struct SetOperation {
  enum class Kind : std::uint8_t { UnionAll, Union, Intersect, Except };

  Kind kind = Kind::UnionAll;
  std::vector<QueryPtr> parts{};
};

struct NamedQuery {
  Position position{};
  Alias alias{};
  QueryPtr query{};
};

struct Query {
  Position position{};
  std::vector<NamedQuery> with{};
  /// The last is a query in parentheses.
  std::variant<Select, Rows, SetOperation, QueryPtr> body{};
  std::vector<OrderItem> orderBy{};
  // Each a literal or a parameter. FETCH FIRST is a limit.
  std::optional<Node> limit{};
  std::optional<Node> offset{};
};

/// SET name = value.
struct Assignment {
  Position position{};
  std::string name{};
  /// A literal, or an ARRAY of them.
  Node value{};
};

/// What INSERT or REPLACE says around its query.
struct Ingestion {
  Position position{};
  bool replaces = false;
  Position targetPosition{};
  std::string target{};
  /// Null for OVERWRITE ALL.
  std::optional<Node> overwriteWhere{};
  /// A keyword is given as a text literal.
  Node partitionedBy{};
  std::vector<OrderItem> clusteredBy{};

  [[nodiscard]] std::string_view verb() const { return replaces ? "REPLACE" : "INSERT"; }
};

struct Statement {
  std::vector<Assignment> assignments{};
  bool explains = false;
  QueryPtr query{};
  /// The place of each question mark.
  std::vector<Position> parameters{};
  /// The target first, then each Table source that is no WITH's name and each datasource of an Append.
  std::vector<std::vector<std::string>> tables{};
  std::optional<Ingestion> ingestion{};
};

}  // namespace henge::sql::ast
