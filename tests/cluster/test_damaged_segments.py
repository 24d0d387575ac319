"""A historical's copy of a segment goes bad on its disk."""

from events import batch_spec, events, stored_ids


def damage_a_copy(node):
    """Overwrites the first blocks in place, but not the footer. Returns the file and its old bytes."""
    copy = min((node.data_dir / "segment-cache").iterdir())
    sound = copy.read_bytes()
    with copy.open("r+b") as file:
        file.write(bytes(byte ^ 0xFF for byte in sound[: len(sound) // 2]))
    return copy, sound


def test_a_copy_that_was_damaged_while_the_node_was_down_is_fetched_again(node):
    node.load(batch_spec(events(0, 5000)))
    node.kill()
    copy, sound = damage_a_copy(node)
    node.start().await_ready()
    assert stored_ids(node) == list(range(5000))
    assert copy.read_bytes() == sound


def test_a_copy_in_which_a_query_meets_damage_is_fetched_again(node):
    node.load(batch_spec(events(0, 5000)))
    copy, sound = damage_a_copy(node)
    assert stored_ids(node) == list(range(5000))
    assert copy.read_bytes() == sound
    assert "is damaged" in node.log()
