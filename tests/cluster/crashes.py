"""The steps at which a node can kill itself (base/crash_point.hpp), by the role that takes them."""

import signal

from waiting import wait_for

STEPS = {
    "worker": [
        "during-persist",
        "after-persist",
        "during-merge",
        "after-merge",
        "during-upload",
        "after-upload",
        "after-publish",
        "before-release",
        "after-release",
    ],
    "coordinator": ["before-journal", "after-journal", "after-catalog"],
    "historical": ["before-load", "after-load"],
}
LOG_STEPS = ["before-log-sync", "after-log-sync", "during-log-trim"]

# Every step comes round a few times a second.
RESTLESS = {"maxRowsInMemory": 20, "intermediateHandoffPeriod": "PT0.3S"}


def crash_at(node, step):
    """Starts the node, and returns once it has killed itself at that step."""
    line = f"Crashing at [{step}]"
    before = node.log().count(line)
    node.launch(HENGE_CRASH_AT=step)
    assert wait_for(node.process.poll, lambda status: status is not None) == -signal.SIGKILL
    assert node.log().count(line) > before
    node.process = None
