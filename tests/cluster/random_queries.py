"""Random queries whose answers SQL fixes, but for the order of rows without ORDER BY."""

import itertools
import random
import re
from dataclasses import dataclass

from random_expressions import Scope, Term
from random_sources import Sources


@dataclass
class Query:
    """Its columns are c0, c1 and so on."""

    text: str
    kinds: list
    most_rows: int
    is_ordered: bool = False


def random_query(seed):
    return Queries(random.Random(seed)).statement()


class Queries(Sources):
    def statement(self):
        if self.chance(0.15):
            return self.chart()
        for _ in range(self.rng.choice([0, 0, 0, 0, 1, 2])):
            self.named_queries[next(self.names)] = self.query(0)
        named = ", ".join(f"{name} AS ({query.text})" for name, query in self.named_queries.items())
        query = self.query(self.rng.choice([0, 1, 1, 2]), is_outermost=True)
        query.text = f"WITH {named} {query.text}" if named else query.text
        return query

    def chart(self):
        """The shapes that dashboards send, for which the planner has ways of its own."""
        source = self.stored_table()
        (table,) = source.tables
        scope, time = Scope(source.terms), Term(f"{table}.__time", "time")
        rows = source.text
        where = self.where(scope, source.tables, [self.time_condition(table)] * self.rng.randint(0, 1))
        limit = f" LIMIT {self.rng.randint(1, 6)}{self.rng.choice(['', '', ' OFFSET 2'])}" * self.chance(0.7)
        if self.chance(0.15):
            text = f"SELECT {time.text} FROM {rows}{where} ORDER BY 1{self.direction()}{limit}"
            return Query(text, ["time"], source.most_rows, is_ordered=True)
        keys = [self.varying(Scope([time]), 1)] * self.chance(0.5)
        keys += self.rng.sample(source.terms, self.rng.choice([0, 1, 1, 2]))
        if self.chance(0.2):
            keys.append(Term(f"«{table}.tags¦tag»", "text"))
            rows += f"«¦, UNNEST({table}.tags) AS unnested (tag)»"
        shown = keys + [self.group_aggregate(scope) for _ in range(self.rng.randint(1, 2))]
        if self.chance(0.1):
            shown = [*keys, Term(f"{self.rng.choice(['MIN', 'MAX'])}({time.text})", "time")]
        places = [str(at + 1) for at in range(len(keys))]
        text = f"SELECT {', '.join(term.text for term in shown)} FROM {rows}{where}"
        text += f" GROUP BY {', '.join(places)}" if keys else ""
        text += f" HAVING {self.of('bool', Scope(shown), 1)}" if self.chance(0.25) else ""
        order = ([str(len(shown))] if not keys or self.chance(0.5) else []) + places
        text += f" ORDER BY {', '.join(key + self.direction() for key in order)}{limit}"
        return Query(text, [term.kind for term in shown], source.most_rows, is_ordered=True)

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
        # A selected constant would be taken for an ordinal.
        keys = [key for key in keys if re.search(r"t\d+\.", key)]
        return Query(text, [term.kind for term in shown], source.most_rows), keys

    def where(self, scope, tables, required=()):
        conditions = [*required, *(self.of("bool", scope, 2) for _ in range(self.rng.choice([0, 0, 1, 1])))]
        if tables and self.chance(0.25):
            conditions.append(self.time_condition(self.rng.choice(tables)))
        if tables and self.chance(0.07):
            tags = f"{self.rng.choice(tables)}.tags"
            test = self.rng.choice([f"{tags} = 'a'", f"MV_CONTAINS({tags}, 'a')"])
            conditions.append(f"«{test}¦list_contains({tags}, 'a')»")
        return f" WHERE {' AND '.join(conditions)}" if conditions else ""

    def time_condition(self, table, depth=2):
        if depth > 0 and self.chance(0.4):
            one, other = (self.time_condition(table, depth - 1) for _ in range(2))
            return f"({self.rng.choice(['', '', 'NOT '])}({one} {self.rng.choice(['AND', 'OR'])} {other}))"
        time = self.of("time", Scope([Term(f"{table}.__time", "time")]), self.rng.randint(0, 1))
        if self.chance(0.2):
            return f"{time} {self.word('not')}BETWEEN {self.literal('time')} AND {self.literal('time')}"
        sides = self.rng.sample([time, self.literal("time")], 2)
        return f"{sides[0]} {self.word('compare')} {sides[1]}"

    def group_by(self, scope, depth):
        """The clauses, and the scope of the groups."""
        columns = self.rng.sample(scope.terms, min(len(scope.terms), self.rng.choice([0, 1, 1, 2, 2, 3])))
        keys = [self.varying(Scope([column]), self.rng.randint(0, 1)) for column in columns]
        texts = [key.text for key in keys]
        groups = Scope(
            keys + [self.group_aggregate(scope) for _ in range(self.rng.randint(1, 3))], unique=texts
        )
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
