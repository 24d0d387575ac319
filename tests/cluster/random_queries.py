"""Random queries whose answers SQL fixes, but for the order of rows without ORDER BY."""

import itertools
import random
from dataclasses import dataclass, field

from random_aggregates import Aggregates
from random_expressions import Scope, Term
from random_tables import COLUMNS, LATE_COLUMNS, SIZES

# A source that may have this many rows is joined with nothing more.
MOST_ROWS_TO_JOIN = 200


@dataclass
class Query:
    """Its columns are c0, c1 and so on."""

    text: str
    kinds: list
    most_rows: int
    is_ordered: bool = False


@dataclass
class Source:
    text: str
    terms: list
    most_rows: int
    unique: list = field(default_factory=list)
    # The aliases of the stored tables in it.
    tables: list = field(default_factory=list)
    # What WHERE adds to a comma join.
    ties: list = field(default_factory=list)


def random_query(seed):
    return Queries(random.Random(seed)).statement()


class Queries(Aggregates):
    def __init__(self, rng):
        super().__init__(rng)
        self.names = (f"t{number}" for number in itertools.count())
        self.named_queries = {}

    def statement(self):
        for _ in range(self.rng.choice([0, 0, 0, 0, 1, 2])):
            self.named_queries[next(self.names)] = self.query(0)
        named = ", ".join(f"{name} AS ({query.text})" for name, query in self.named_queries.items())
        query = self.query(self.rng.choice([0, 1, 1, 2]), is_outermost=True)
        query.text = f"WITH {named} {query.text}" if named else query.text
        return query

    def query(self, depth, kinds=None, is_outermost=False):
        is_ordered = self.chance(0.4 if is_outermost else 0.15)
        if depth > 0 and self.chance(0.2):
            query, first_keys = self.set_operation(depth - 1, kinds), []
        else:
            query, first_keys = self.select(depth, kinds, may_round=is_outermost and not is_ordered)
        if is_ordered:
            keys = [self.rng.choice([f"c{at}", str(at + 1)]) for at in range(len(query.kinds))]
            self.rng.shuffle(keys)
            query.text += " ORDER BY " + ", ".join(key + self.direction() for key in first_keys + keys)
            query.text += f" LIMIT {self.rng.choice([0, 1, 3, 5, 10, 20])}" if self.chance(0.6) else ""
            query.text += f" OFFSET {self.rng.randint(0, 4)}" if self.chance(0.3) else ""
            query.is_ordered = True
        return query

    def set_operation(self, depth, kinds):
        first = self.query(depth, kinds)
        text, most_rows = f"({first.text})", first.most_rows
        for _ in range(self.rng.choice([1, 1, 2])):
            operator = self.rng.choice(["UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT"])
            other = self.query(depth, first.kinds)
            text += f" {operator} ({other.text})"
            most_rows += other.most_rows
        return Query(text, first.kinds, most_rows)

    def select(self, depth, kinds, may_round):
        """Also gives what else it might be ordered by."""
        source = self.source(depth)
        scope = Scope(source.terms, unique=source.unique)
        if depth > 0:
            scope.subquery = lambda kind: self.subquery(kind, source.terms, depth - 1)
        clauses = f" FROM {source.text}{self.where(scope, source.tables, source.ties)}"
        rounded = []
        if self.chance(0.4):
            rounded.append(self.rounded_aggregate(scope))
            grouping, scope = self.group_by(scope, depth)
            clauses += grouping
        shown = self.rng.sample(scope.terms, min(len(scope.terms), self.rng.randint(1, 3)))
        if self.chance(0.25):
            rounded.append(self.rounded_window(scope.plain()))
            windows = [
                self.window(Scope(scope.terms, unique=scope.unique)) for _ in range(self.rng.randint(1, 3))
            ]
            shown += windows
            scope = Scope(shown, scope.subquery)
        if kinds:
            shown = [Term(self.of(kind, scope, self.rng.randint(0, 1)), kind) for kind in kinds]
        else:
            shown += [self.term(scope, self.rng.randint(1, 3)) for _ in range(self.rng.randint(0, 2))]
        is_distinct = self.chance(0.15)
        if may_round and not is_distinct:
            shown += [Term(text, "double") for text in rounded if self.chance(0.5)]
        listed = ", ".join(f"{term.text} AS c{at}" for at, term in enumerate(shown))
        text = f"SELECT {'DISTINCT ' * is_distinct}{listed}{clauses}"
        keys = [self.varying(scope.plain(), 1).text] if not is_distinct and self.chance(0.4) else []
        return Query(text, [term.kind for term in shown], source.most_rows), keys

    def where(self, scope, tables, required=()):
        conditions = [*required, *(self.of("bool", scope, 2) for _ in range(self.rng.choice([0, 0, 1, 1])))]
        if tables and self.chance(0.25):
            times = Scope([Term(f"{self.rng.choice(tables)}.__time", "time")])
            time = self.of("time", times, self.rng.randint(0, 1))
            conditions.append(f"{time} {self.word('compare')} {self.literal('time')}")
        return f" WHERE {' AND '.join(conditions)}" if conditions else ""

    def group_by(self, scope, depth):
        """The clauses, and the scope of the groups."""
        columns = self.rng.sample(scope.terms, min(len(scope.terms), self.rng.choice([0, 1, 1, 2, 2, 3])))
        keys = [self.varying(Scope([column]), self.rng.randint(0, 1)) for column in columns]
        texts = [key.text for key in keys]
        groups = Scope(keys + [self.aggregate(scope) for _ in range(self.rng.randint(1, 3))], unique=texts)
        listed = ", ".join(texts)
        if keys and self.chance(0.35):
            sets = [self.rng.sample(texts, self.rng.randint(0, len(texts))) for _ in range(2)] + [texts]
            spelled = ", ".join(f"({', '.join(members)})" for members in sets)
            listed = self.rng.choice([f"ROLLUP ({listed})", f"CUBE ({listed})", f"GROUPING SETS ({spelled})"])
            flags = ", ".join(self.rng.sample(texts, self.rng.randint(1, len(texts))))
            groups = Scope([*groups.terms, Term(f"GROUPING({flags})", "int")])
        if depth > 0:
            groups.subquery = lambda kind: self.subquery(kind, [], depth - 1)
        clauses = f" GROUP BY {listed}" if keys else ""
        if not keys or self.chance(0.3):
            # Without keys, this is what makes it a total even if no aggregate is selected.
            clauses += (
                f" HAVING {self.of('bool', groups, 1) + ' AND ' if self.chance(0.5) else ''}COUNT(*) >= 0"
            )
        return clauses, groups

    def source(self, depth):
        source = self.single_source(depth)
        while source.most_rows < MOST_ROWS_TO_JOIN and self.chance(0.3):
            if self.chance(0.2):
                return self.unnested(source)
            other = self.single_source(depth)
            kind = self.rng.choice(["INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "CROSS", ","])
            text = (
                f"{source.text}, {other.text}" if kind == "," else f"{source.text} {kind} JOIN {other.text}"
            )
            ties = [] if kind == "CROSS" else [self.join_condition(source.terms, other.terms)]
            if kind != "," and ties:
                text += f" ON {ties.pop()}"
            source = Source(
                text,
                source.terms + other.terms,
                source.most_rows * other.most_rows,
                source.unique + other.unique if source.unique and other.unique else [],
                source.tables + other.tables,
                ties,
            )
            # A comma binds less tightly than a JOIN after it would.
            if kind == ",":
                break
        return source

    def single_source(self, depth):
        alias = next(self.names)
        if self.named_queries and self.chance(0.5):
            text, query = self.rng.choice(list(self.named_queries.items()))
        elif depth > 0 and self.chance(0.45):
            query = self.query(depth - 1)
            text = f"({query.text})"
        else:
            table = self.rng.choice(list(SIZES))
            terms = [Term(f"{alias}.{name}", kind) for name, kind in (COLUMNS | LATE_COLUMNS).items()]
            return Source(f"{table} AS {alias}", terms, SIZES[table], [f"{alias}.id"], [alias])
        terms = [Term(f"{alias}.c{at}", kind) for at, kind in enumerate(query.kinds)]
        return Source(f"{text} AS {alias}", terms, query.most_rows)

    def unnested(self, source):
        alias = next(self.names)
        if source.tables and self.chance(0.5):
            tags = f"{self.rng.choice(source.tables)}.tags"
            kind, array = "text", f"«MV_TO_ARRAY({tags})¦COALESCE({tags}, [NULL])»"
        else:
            kind = self.rng.choice(["int", "double", "text"])
            array = f"ARRAY[{', '.join(self.of(kind, Scope(source.terms), 1) for _ in range(3))}]"
        text = f"{source.text} CROSS JOIN UNNEST({array}) AS {alias} (e)"
        return Source(
            text, [*source.terms, Term(f"{alias}.e", kind)], 3 * source.most_rows, [], source.tables
        )

    def equality(self, one_side, other_side, operator="="):
        shared = [term.kind for term in one_side if any(term.kind == other.kind for other in other_side)]
        kind = self.rng.choice(shared or ["int"])
        sides = [self.of(kind, Scope(terms), self.rng.choice([0, 0, 1])) for terms in (one_side, other_side)]
        self.rng.shuffle(sides)
        return f"{sides[0]} {operator} {sides[1]}"

    def join_condition(self, left, right):
        operators = self.rng.choices(
            ["=", "IS NOT DISTINCT FROM", "<"], [6, 1, 1], k=self.rng.choice([0, 1, 1, 1, 2])
        )
        parts = [f"({self.equality(left, right, operator)})" for operator in operators]
        if not parts or self.chance(0.4):
            parts.append(self.of("bool", Scope(self.rng.choice([left, right, left + right])), 1))
        return f"({' OR '.join(parts)})" if self.chance(0.1) else " AND ".join(parts)

    def subquery(self, kind, outer, depth):
        """It may read the terms of `outer`."""
        if kind == "bool" and self.chance(0.6):
            return self.membership(outer, depth)
        if kind != "bool" and self.chance(0.3):
            return (
                f"(SELECT c0 FROM ({self.query(depth, [kind]).text}) ORDER BY c0{self.direction()} LIMIT 1)"
            )
        source, rows = self.rows_for(outer, depth, only_equalities=kind != "bool")
        if kind == "bool":
            return f"({self.word('not')}EXISTS (SELECT 1 {rows}))"
        totals = (self.aggregate(Scope(source.terms)) for _ in itertools.count())
        return f"(SELECT {next(total for total in totals if total.kind == kind).text} {rows})"

    def rows_for(self, outer, depth, only_equalities):
        source = self.single_source(depth)
        ties = [
            self.equality(outer, source.terms) for _ in range(self.rng.choice([0, 1, 1, 2]) if outer else 0)
        ]
        if ties and not only_equalities and self.chance(0.3):
            ties.append(self.equality(outer, source.terms, self.word("compare")))
        return source, f"FROM {source.text}{self.where(Scope(source.terms), source.tables, ties)}"

    def membership(self, outer, depth):
        sought = [self.term(Scope(outer), self.rng.randint(0, 1)) for _ in range(self.rng.choice([1, 1, 2]))]
        if self.chance(0.5):
            query = self.query(depth, [term.kind for term in sought]).text
        else:
            source, rows = self.rows_for(outer, depth, only_equalities=False)
            values = [self.of(term.kind, Scope(source.terms), 0) for term in sought]
            query = f"SELECT {', '.join(f'{value} AS c{at}' for at, value in enumerate(values))} {rows}"
        negation = self.word("not")
        test = f"(({', '.join(term.text for term in sought)}) {negation}IN ({query}))"
        if len(sought) == 1:
            return test
        # DuckDB compares rows that hold nulls in a way of its own, so it is given the definition.
        alias = next(self.names)
        equal = " AND ".join(f"{term.text} = {alias}.c{at}" for at, term in enumerate(sought))
        truth = f"CASE ({equal}) WHEN TRUE THEN 2 WHEN FALSE THEN 0 ELSE 1 END"
        best = f"SELECT MAX({truth}) FROM ({query}) AS {alias}"
        return f"«{test}¦({negation}(NULLIF(COALESCE(({best}), 0), 1) = 2))»"
