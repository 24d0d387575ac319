"""Random calls of aggregate and window functions."""

from random_expressions import Expressions, Term

RANGE_OFFSETS = {
    "int": ["1", "3"],
    "double": ["0.5", "2"],
    "time": ["INTERVAL '1' HOUR", "INTERVAL '1' DAY"],
}


class Aggregates(Expressions):
    def aggregate(self, scope):
        number = self.rng.choice(["int", "double"])
        kind = self.rng.choice(["int", "double", "time", "text"])
        call, argument, result = self.rng.choice(
            [
                ("COUNT(*)", kind, "int"),
                ("COUNT({})", kind, "int"),
                ("COUNT(DISTINCT {})", kind, "int"),
                ("SUM({})", number, number),
                ("SUM({})", number, number),
                ("MIN({})", kind, kind),
                ("MAX({})", kind, kind),
                (f"BIT_{self.rng.choice(['AND', 'OR', 'XOR'])}({{}})", "int", "int"),
            ]
        )
        return Term(
            self.filtered(call.format(self.of(argument, scope, self.rng.randint(0, 1))), scope), result
        )

    def group_aggregate(self, scope):
        """Of those that gather values, only what does not depend on their order."""
        if self.chance(0.9):
            return self.aggregate(scope)
        value = self.rng.choice(["", "DISTINCT "]) + self.of("text", scope.plain(), 1)
        if self.chance(0.5):
            return Term(f"LENGTH(STRING_AGG({value}, ','«, 1000000¦»))", "int")
        return Term(f"ARRAY_LENGTH(ARRAY_AGG({value}«, 1000000¦»))", "int")

    def filtered(self, call, scope):
        return f"{call} FILTER (WHERE {self.of('bool', scope, 1)})" if self.chance(0.25) else call

    def rounded_aggregate(self, scope):
        """Its last digits depend on the order of the additions, so nothing may be computed from it."""
        function = self.rng.choice(["AVG", "AVG", "AVG", "VAR_POP"])
        return self.filtered(f"{function}({self.of(self.rng.choice(['int', 'double']), scope, 1)})", scope)

    def frame(self, unit, offsets):
        edges = [
            "UNBOUNDED PRECEDING",
            *(f"{offset} PRECEDING" for offset in reversed(offsets)),
            "CURRENT ROW",
            *(f"{offset} FOLLOWING" for offset in offsets),
            "UNBOUNDED FOLLOWING",
        ]
        start = self.rng.randrange(len(edges) - 1)
        return f" {unit} BETWEEN {edges[start]} AND {self.rng.choice(edges[max(start, 1) :])}"

    def window(self, scope):
        """Functions that tell peers apart get an order without peers."""
        parts = [self.varying(scope, self.rng.randint(0, 1)).text for _ in range(self.rng.randint(0, 2))]
        # DuckDB mixes up the partitions of two windows if one repeats a key.
        parts = list(dict.fromkeys(parts))
        keys = [self.varying(scope, self.rng.randint(0, 1)) for _ in range(self.rng.randint(0, 2))]
        order = [key.text for key in keys]
        if scope.unique and self.chance(0.6):
            order += scope.unique
            call, frame = self.call_by_place(scope)
        elif keys and self.chance(0.3):
            call, frame = Term(self.rng.choice(["RANK()", "DENSE_RANK()"]), "int"), ""
        else:
            offsets = RANGE_OFFSETS.get(keys[0].kind, []) if len(keys) == 1 else []
            call, frame = (
                self.aggregate(scope),
                self.frame("RANGE", offsets) if keys and self.chance(0.7) else "",
            )
        over = f"PARTITION BY {', '.join(parts)} " if parts else ""
        over += f"ORDER BY {', '.join(key + self.direction() for key in order)}" if order else ""
        return Term(f"{call.text} OVER ({over}{frame})", call.kind)

    def call_by_place(self, scope):
        frame = self.frame("ROWS", ["1", "2", "12"]) if self.chance(0.8) else ""
        value, count = self.term(scope, 1), self.word("count")
        if self.chance(0.2):
            return Term(self.rng.choice(["ROW_NUMBER()", f"NTILE({count})"]), "int"), ""
        if self.chance(0.4):
            return self.aggregate(scope), frame
        close = "«) IGNORE NULLS¦ IGNORE NULLS)»" if self.chance(0.3) else ")"
        if self.chance(0.5):
            more = self.rng.choice(["", f", {count}", f", {count}, {self.of(value.kind, scope, 0)}"])
            return Term(f"{self.rng.choice(['LAG', 'LEAD'])}({value.text}{more}{close}", value.kind), ""
        call = self.rng.choice(["FIRST_VALUE({}", "LAST_VALUE({}", f"NTH_VALUE({{}}, {count}"])
        return Term(call.format(value.text) + close, value.kind), frame

    def rounded_window(self, scope):
        call = self.rng.choice(["PERCENT_RANK()", "CUME_DIST()", self.rounded_aggregate(scope)])
        return f"{call} OVER (ORDER BY {self.varying(scope, 0).text}{self.direction()})"
