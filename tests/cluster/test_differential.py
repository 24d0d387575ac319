"""Random SQL must give the same answers from Henge as from DuckDB.

HENGE_SQL_SEED picks the tables and the queries, and HENGE_SQL_QUERIES says how many to run in each layout.
"""

import itertools
import os
from collections import Counter
from datetime import datetime

import duckdb
import pytest
from random_expressions import in_dialect
from random_queries import random_query
from random_tables import load_into_duckdb, load_into_henge, random_tables

SEED = int(os.environ.get("HENGE_SQL_SEED", "1"))
QUERY_COUNT = int(os.environ.get("HENGE_SQL_QUERIES", "500"))
TABLES = random_tables(SEED)


@pytest.fixture(scope="module")
def oracle(keep):
    connection = keep(duckdb.connect(config={"threads": 1}))
    # Its optimizer gets some outer joins wrong.
    connection.execute("PRAGMA disable_optimizer")
    load_into_duckdb(connection, TABLES)
    return connection


@pytest.fixture(scope="module")
def one_process(start):
    node = start()
    load_into_henge(node, TABLES)
    return node


@pytest.fixture(scope="module")
def two_processes(two_historicals):
    load_into_henge(two_historicals, TABLES)
    assert all(int(count) > 1 for count in two_historicals.role_figures("historical", "segments"))
    return two_historicals


def comparable(value):
    """Tells 1 from 1.0 and from True, which Python does not."""
    if isinstance(value, datetime):
        value = value.isoformat(timespec="milliseconds") + "Z"
    return f"{round(value, 9) + 0.0:.9e}" if isinstance(value, float) else repr(value)


def comparable_rows(rows, is_ordered):
    texts = [", ".join(map(comparable, row)) for row in rows]
    return texts if is_ordered else sorted(texts)


def answered_queries(oracle, seed):
    """DuckDB cannot plan a few shapes of subquery, which are left out."""
    refusals = []
    for number in itertools.count():
        query = random_query(f"{seed} {number}")
        try:
            rows = oracle.execute(in_dialect(query.text, 2)).fetchall()
        except (duckdb.NotImplementedException, duckdb.ParserException, duckdb.BinderException) as refusal:
            refusals.append(refusal)
            assert len(refusals) <= 3 + number // 100, refusals
            continue
        # Random conditions often leave no rows, which shows little.
        if rows or number % 5 == 0:
            yield number, query, rows


def disagreement(node, context, query, rows):
    """None if Henge gives those rows."""
    wanted = comparable_rows(rows, query.is_ordered)
    reply = node.post_sql(in_dialect(query.text, 1), resultFormat="array", context=context)
    if reply.status != 200:
        return f"Henge fails: {reply.body.decode()}"
    found = comparable_rows(reply.json(), query.is_ordered)
    if found == wanted:
        return None
    extra, missing = Counter(found) - Counter(wanted), Counter(wanted) - Counter(found)
    if not extra and not missing:
        return f"The order differs.\nHenge: {found[:20]}\nDuckDB: {wanted[:20]}"
    return f"Only from Henge: {extra.most_common(5)}\nOnly from DuckDB: {missing.most_common(5)}"


@pytest.mark.parametrize("layout", ["one_process", "two_processes", "spilled"])
def test_random_queries_agree_with_duckdb(layout, oracle, request):
    node = request.getfixturevalue("two_processes" if layout == "spilled" else layout)
    context = {"spillAfterBytes": 0} if layout == "spilled" else {}
    failures = []
    for number, query, rows in itertools.islice(answered_queries(oracle, f"{SEED} {layout}"), QUERY_COUNT):
        if problem := disagreement(node, context, query, rows):
            texts = f"Henge:  {in_dialect(query.text, 1)}\nDuckDB: {in_dialect(query.text, 2)}"
            failures.append(f"HENGE_SQL_SEED={SEED}, query {number}\n{texts}\n{problem}")
    if failures:
        shortest = "\n\n".join(sorted(failures, key=len)[:5])
        pytest.fail(f"{len(failures)} of {QUERY_COUNT} disagree. The shortest:\n\n{shortest}", pytrace=False)
