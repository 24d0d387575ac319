"""Random scalar expressions. One text holds both dialects: where they differ, it reads «Henge's¦DuckDB's»."""

import re
from dataclasses import dataclass, field

from random_tables import DUCKDB_TYPES, random_value

KINDS = ["int", "int", "int", "double", "text", "text", "time", "bool"]
TYPES = DUCKDB_TYPES | {"bool": "BOOLEAN"}


def in_dialect(text, side):
    """Henge's is side 1, and DuckDB's 2."""
    while "«" in text:
        text = re.sub("«([^«»¦]*)¦([^«»¦]*)»", lambda found: found[side], text)
    return text


# In a form, {int} is any expression of that kind, and {int2} another. {same} is of the form's own kind, and
# {any} of one kind throughout the form. The other names are in WORDS.
FORMS_OF_ANY_KIND = [
    "CASE WHEN {bool} THEN {same} ELSE {same2} END",
    "CASE WHEN {bool} THEN {same} WHEN {bool2} THEN {same2} END",
    "CASE {any} WHEN {any2} THEN {same} WHEN {any3} THEN NULL ELSE {same2} END",
    "COALESCE({same}, {same2}, {same3})",
    "«NVL¦COALESCE»({same}, {same2})",
    "NULLIF({same}, {same2})",
    "«ARRAY_ORDINAL¦list_extract»(ARRAY[{same}, {same2}], {count})",
]
FORMS = {
    "int": [
        "({int} + {int2})",
        "({int} - {int2})",
        "({int} * {int2})",
        "({int} «/¦//» NULLIF({int2}, 0))",
        "MOD({int}, {count})",
        "(- {int})",
        "ABS({int})",
        "{extreme}({int}, {int2})",
        "«BITWISE_AND({int}, {int2})¦({int} & {int2})»",
        "CAST(«{double}¦trunc({double})» AS BIGINT)",
        "CAST({bool} AS BIGINT)",
        "CAST(«LEFT({text}, 3)¦trunc(TRY_CAST(LEFT({text}, 3) AS DOUBLE))» AS BIGINT)",
        "LENGTH({text})",
        "STRPOS({text}, {text2})",
        "POSITION({text} IN {text2})",
        "EXTRACT({field} FROM {time})",
        "«TIME_EXTRACT({time}, 'DOW')¦isodow({time})»",
        "«TIME_EXTRACT({time}, 'HOUR', '+05:30')¦hour({time} + INTERVAL 330 MINUTE)»",
        "MOD(«TIMESTAMPDIFF({short_unit},¦date_sub('{short_unit}',» {time}, {time2}), 100)",
        "MOD(«TIMESTAMP_TO_MILLIS¦epoch_ms»({time}), 97)",
    ],
    # Adding zero turns -0.0, which only Druid groups and sorts apart, into 0.0.
    "double": [
        "({double} + {double2})",
        "({double} - {int})",
        "({double} * {double2} + 0)",
        "({int} * {double} + 0)",
        "({double} / 4)",
        "ABS({double})",
        "({rounding}({double}) + 0)",
        "{extreme}({double}, {double2})",
        "CAST({int} AS DOUBLE)",
        "CASE WHEN {bool} THEN {int} ELSE {double} END",
        "COALESCE({int}, {double})",
    ],
    "text": [
        "({text} || {text2})",
        "«CONCAT({text}, '-', {text2})¦({text} || '-' || {text2})»",
        "UPPER({text})",
        "LOWER({text})",
        "REVERSE({text})",
        "LEFT({text}, {count})",
        "RIGHT({text}, {count})",
        "«SUBSTRING({text}, {count}, 2)¦NULLIF(SUBSTRING({text}, {count}, 2), '')»",
        "REPLACE({text}, 'a', {text2})",
        "TRIM({end} 'a' FROM {text})",
        "LPAD({text}, {count}, 'ab')",
        "REPEAT({text}, 2)",
        "LOOKUP({text}, 'names')",
        "CAST({int} AS VARCHAR)",
        "«TIME_FORMAT({time}, 'MM/dd')¦strftime({time}, '%m/%d')»",
    ],
    "time": [
        "«FLOOR({time} TO {unit})¦date_trunc('{unit}', {time})»",
        "«CEIL({time} TO DAY)¦date_trunc('day', {time} + INTERVAL 86399999 MILLISECOND)»",
        "DATE_TRUNC('{unit}', {time})",
        "«TIME_FLOOR({time}, 'PT6H')¦time_bucket(INTERVAL 6 HOUR, {time})»",
        "«TIME_FLOOR({time}, 'P1D', NULL, '-08:00')"
        "¦(date_trunc('day', {time} - INTERVAL 8 HOUR) + INTERVAL 8 HOUR)»",
        "({time} {sign} INTERVAL '{count}' {interval_unit})",
        "«TIMESTAMPADD({short_unit}, MOD({int}, 9), {time})¦({time} + {int} % 9 * INTERVAL 1 {short_unit})»",
        "«TIME_SHIFT({time}, 'P1M', -{count})¦({time} - INTERVAL {count} MONTH)»",
        "CAST(CAST({time} AS DATE) AS TIMESTAMP)",
        "CAST({time} AS TIMESTAMP)",
        "«MILLIS_TO_TIMESTAMP(TIMESTAMP_TO_MILLIS({time}) + 1)¦({time} + INTERVAL 1 MILLISECOND)»",
    ],
    "bool": [
        *["({any} {compare} {any2})", "({any} {compare} {literal})", "({bool} AND {bool2})"] * 3,
        *["({bool} OR {bool2})", "(NOT «{bool}¦CAST({bool} AS BOOLEAN)»)"] * 2,
        "({int} {compare} {double})",
        "({any} IS {not}NULL)",
        "({any} IS {not}DISTINCT FROM {any2})",
        "({bool} IS {not}{truth})",
        "({any} {not}BETWEEN {any2} AND {any3})",
        "({any} {not}IN ({literal}, {literal2}, {literal3}))",
        "({any} {not}IN ({any2}, {literal}))",
        "({text} {not}LIKE {pattern})",
        "«REGEXP_LIKE¦regexp_matches»({text}, '^a|[0-9]$')",
        "«CONTAINS_STRING¦contains»({text}, 'b')",
        "«TIME_IN_INTERVAL({time}, '2024-02-29/P1D')¦(CAST({time} AS DATE) = DATE '2024-02-29')»",
        "({time} {compare} {day})",
    ],
}
WORDS = {
    "compare": ["=", "=", "<>", "<", "<=", ">", ">="],
    "count": ["1", "2", "3"],
    "day": ["'2024-02-29'", "'2024-03-31 01:00:00'", "DATE '2024-04-01'"],
    "end": ["BOTH", "LEADING", "TRAILING"],
    "extreme": ["GREATEST", "LEAST"],
    "field": ["MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "QUARTER", "DOY"],
    "interval_unit": ["HOUR", "DAY", "MONTH", "YEAR"],
    "not": ["", "NOT "],
    "pattern": ["'a%'", "'%b'", "'_'", "'%'", "''", "'%a_'", "'%!%' ESCAPE '!'"],
    "rounding": ["FLOOR", "CEIL", "ROUND"],
    "short_unit": ["MINUTE", "HOUR", "DAY"],
    "sign": ["+", "-"],
    "truth": ["TRUE", "FALSE"],
    "unit": ["hour", "day", "week", "month", "quarter", "year"],
}


@dataclass(frozen=True)
class Term:
    text: str
    kind: str


@dataclass
class Scope:
    """What an expression may read."""

    terms: list
    # Given a kind, makes a subquery of it.
    subquery: object = None
    # Texts that together tell all rows apart, if any are known to.
    unique: list = field(default_factory=list)

    def plain(self):
        return Scope(self.terms)


class Expressions:
    def __init__(self, rng):
        self.rng = rng

    def chance(self, probability):
        return self.rng.random() < probability

    def word(self, name):
        return self.rng.choice(WORDS[name])

    def literal(self, kind):
        if self.chance(0.08):
            return f"CAST(NULL AS {TYPES[kind]})"
        if kind == "bool":
            return self.word("truth")
        value = random_value(self.rng, kind)
        if kind == "time":
            return f"TIMESTAMP '{value.isoformat(' ', 'milliseconds')}'"
        return f"'{value}'" if kind == "text" else f"«{value}¦CAST({value} AS {TYPES[kind]})»"

    def kind_in(self, scope):
        return self.rng.choice([term.kind for term in scope.terms] or KINDS)

    def term(self, scope, depth):
        kind = self.rng.choice(KINDS) if depth > 0 and self.chance(0.5) else self.kind_in(scope)
        return Term(self.of(kind, scope, depth), kind)

    def of(self, kind, scope, depth):
        if depth > 0 and scope.subquery and self.chance(0.25 if kind == "bool" else 0.06):
            return scope.subquery(kind)
        readable = [term.text for term in scope.terms if term.kind == kind]
        if kind == "bool" and not readable and depth >= 0:
            return self.compound(kind, scope, depth)
        if depth > 0 and self.chance(0.7):
            return self.compound(kind, scope, depth)
        return self.rng.choice(readable) if readable and self.chance(0.85) else self.literal(kind)

    def compound(self, kind, scope, depth):
        form = self.rng.choice(FORMS_OF_ANY_KIND if self.chance(0.15) else FORMS[kind])
        kinds = {"same": kind, "any": self.kind_in(scope)}

        def part(name):
            if name in WORDS:
                return self.word(name)
            if name == "literal":
                return self.literal(kinds["any"])
            return self.of(kinds.get(name, name), scope, depth - 1)

        names = dict.fromkeys(re.findall(r"\{(\w+)}", form))
        return form.format_map({name: part(name.rstrip("23")) for name in names})

    def direction(self):
        """Null is the smallest value in Druid."""
        return self.rng.choice(
            ["«¦ NULLS FIRST»", " DESC«¦ NULLS LAST»", " ASC NULLS LAST", " DESC NULLS FIRST", " NULLS FIRST"]
        )

    def varying(self, scope, depth):
        """A term that reads a column, and so is not taken for an ordinal."""
        while True:
            term = self.term(scope, depth)
            if any(column.text in term.text for column in scope.terms):
                return term
