"""Running programs, and the first things that a user asks of an installed Henge."""

import json
import subprocess

# The times are New York's, where 18:00 is midnight in Berlin.
VISITS = """time,page,bytes
2024-07-01T17:30:00,home,512
2024-07-01T18:30:00,home,100
2024-07-01T19:00:00,cart,7
"""
BYTES_BY_DAY = """SELECT TIME_FORMAT(__time, 'yyyy-MM-dd', 'Europe/Berlin') AS "day", SUM(bytes) AS bytes
                  FROM visits GROUP BY 1"""
ANSWER = [{"day": "2024-07-01", "bytes": 512}, {"day": "2024-07-02", "bytes": 107}]


def run(*words, check=True, **options):
    """Returns the standard output."""
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == 0 or not check, f"{words}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def load_visits(henge, file):
    """`henge` runs the program with the words that it is given."""
    henge("load", file, "--datasource", "visits", "--time-zone", "America/New_York")


def bytes_by_day(henge):
    return json.loads(henge("sql", BYTES_BY_DAY, "--format", "json"))
