"""Changing the files of a node that is down."""

from waiting import PATIENCE_SECONDS


def flip(file, at, bits=0x10):
    """Returns the bytes that it had."""
    sound = file.read_bytes()
    changed = bytearray(sound)
    changed[at] ^= bits
    file.write_bytes(changed)
    return sound


def refusal_at_start(node):
    """Returns what the node said before it ended."""
    said = len(node.log())
    node.launch()
    assert node.process.wait(PATIENCE_SECONDS) > 0
    node.process = None
    return node.log()[said:]
