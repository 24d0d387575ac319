"""Tranquility's config files, and the counts that a node logs for them."""

import re
from pathlib import Path

from waiting import wait_for

OWN_CONFIGS = Path(__file__).with_name("tranquility")
DOORS = (OWN_CONFIGS / "doors.json").read_text()
SHOP = (OWN_CONFIGS / "shop.yaml").read_text()
COUNTS = r"=\{receivedCount=(\d+), sentCount=(\d+), droppedCount=(\d+), unparseableCount=(\d+)\}"


def with_properties(config, **properties):
    """The text with these global properties, whose underscores stand for dots. Nothing else changes."""
    pairs = [f'"{name.replace("_", ".")}": "{value}"' for name, value in properties.items()]
    end = list(re.finditer(r'^properties:\n|"properties" ?: \{', config, re.MULTILINE))[-1].end()
    added = "".join(f"{pair}," if config[end - 1] == "{" else f"  {pair}\n" for pair in pairs)
    return config[:end] + added + config[end:]


def await_config(node, starts=1):
    wait_for(lambda: node.log().count("Applied the Tranquility config") == starts)
    return node


def await_reading(node, supervisor, partitions):
    """Until then, a stream that starts at the end has not yet looked where that is."""

    def offsets():
        return node.stream_status(supervisor)["currentOffsets"]

    wait_for(offsets, lambda known: len(known) == partitions)


def logged_counts(node, source):
    """Received, sent, dropped and unparseable, summed over the lines so far."""
    lines = re.findall(rf"Flushed.*[{{ ]{re.escape(source)}{COUNTS}", node.log())
    return [sum(int(line[at]) for line in lines) for at in range(4)]


def await_counts(node, source, wanted):
    assert wait_for(lambda: logged_counts(node, source), lambda counts: counts[0] >= wanted[0]) == wanted
