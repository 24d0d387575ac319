"""What the tests of retention share: Druid's routes for segments, and a look into deep storage."""

from client import TASKS
from events import DAY_MILLIS, FIRST_DAY_MILLIS, event
from waiting import wait_until_equal

COORDINATOR = "/druid/coordinator/v1"
EVENTS = f"{COORDINATOR}/datasources/events"
STORED_EVENTS = f"{COORDINATOR}/metadata/datasources/events"
RULES = f"{COORDINATOR}/rules"
ALL_TIME = "1000/3000"
COLLECTING = ("--upkeep-seconds", "1", "--collect-grace-seconds", "0")


def on_days(days):
    """One event on each of these days, counted from 2024-01-01, with the day as its id."""
    return [event(day) | {"time": FIRST_DAY_MILLIS + day * DAY_MILLIS} for day in days]


def changed(reply):
    answer = reply.json()
    assert answer["segmentStateChanged"] == (answer["numChangedSegments"] > 0)
    return answer["numChangedSegments"]


def mark(node, action, **choice):
    return changed(node.post(f"{EVENTS}/{action}", choice))


def used_segments(node):
    return node.get(f"{COORDINATOR}/metadata/segments").json()


def unused_segments(node, query=""):
    return [entry["dataSegment"] for entry in node.get(f"{STORED_EVENTS}/unusedSegments?{query}").json()]


def kill(node, **fields):
    """Returns the report."""
    task = node.load({"type": "kill", "dataSource": "events", "interval": ALL_TIME} | fields)
    return node.get(f"{TASKS}/{task}/reports").json()["killUnusedSegments"]["payload"]


def paths_in(deep_storage):
    """Files and folders, apart from the journal."""
    try:
        return {str(path.relative_to(deep_storage)) for path in deep_storage.glob("[su]*/**/*")}
    except FileNotFoundError:  # A folder went while it was listed.
        return paths_in(deep_storage)


def await_collection(node, deep_storage=None):
    """Waits until deep storage holds exactly the catalog's segments, and no empty folder."""
    keys = {segment["loadSpec"]["key"] for segment in used_segments(node) + unused_segments(node)}
    wanted = keys | {key.rpartition("/")[0] for key in keys}
    wait_until_equal(lambda: paths_in(deep_storage or node.data_dir / "deep-storage"), wanted)
    return keys
