"""Waiting on conditions. The patience only turns a hang into a failure; no test depends on it."""

import time

PATIENCE_SECONDS = 60


def wait_for(observe, holds=bool):
    """Returns the first thing observed for which `holds` is true."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds(seen := observe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Gave up waiting; last saw {seen!r:.2000}")
        time.sleep(0.02)
    return seen


def wait_until_equal(observe, wanted):
    wait_for(observe, lambda seen: seen == wanted)
