"""What stands after FROM in a random query."""

import itertools
from dataclasses import dataclass, field

from random_aggregates import Aggregates
from random_expressions import KINDS, Scope, Term
from random_tables import LATER, LOOKUP, SIZES

# A source that may have this many rows is joined with nothing more.
MOST_ROWS_TO_JOIN = 200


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


def columns_of(alias, kinds):
    return [Term(f"{alias}.{name}", kind) for name, kind in kinds.items()]


class Sources(Aggregates):
    def __init__(self, rng):
        super().__init__(rng)
        self.names = (f"t{number}" for number in itertools.count())
        self.named_queries = {}

    def query(self, depth):
        raise NotImplementedError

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
            return self.stored_table() if self.chance(0.85) else self.other_table(alias)
        terms = [Term(f"{alias}.c{at}", kind) for at, kind in enumerate(query.kinds)]
        return Source(f"{text} AS {alias}", terms, query.most_rows)

    def stored_table(self):
        alias, table = next(self.names), self.rng.choice(list(SIZES))
        return Source(f"{table} AS {alias}", columns_of(alias, LATER), SIZES[table], [f"{alias}.id"], [alias])

    def other_table(self, alias):
        if self.chance(0.3):
            terms = columns_of(alias, {"k": "text", "v": "text"})
            return Source(f"lookup.names AS {alias}", terms, len(LOOKUP), [f"{alias}.k"])
        if self.chance(0.4):
            kinds = {name: self.rng.choice(KINDS) for name in ("c0", "c1")}
            rows = ", ".join(f"({', '.join(map(self.literal, kinds.values()))})" for _ in range(3))
            return Source(f"(VALUES {rows}) AS {alias} (c0, c1)", columns_of(alias, kinds), 3)
        one, other = self.rng.choices(list(SIZES), k=2)
        if self.chance(0.6):
            select = f"SELECT {', '.join(LATER)}, tags FROM"
            text = f"({select} {one} UNION ALL {select} {other}) AS {alias}"
            return Source(text, columns_of(alias, LATER), SIZES[one] + SIZES[other], [], [alias])
        kind = self.rng.choice(["INNER", "LEFT", "RIGHT", "FULL"])
        text = f"(SELECT k, s, a.n, b.x FROM {one} AS a {kind} JOIN {other} AS b USING (k, s)) AS {alias}"
        return Source(text, columns_of(alias, {name: LATER[name] for name in "ksnx"}), 60)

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
