"""A historical's copy of a segment goes bad on its disk."""

from events import DAY_MILLIS, FIRST_DAY_MILLIS, batch_spec, events, stored_ids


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


def test_one_query_gets_over_many_damaged_copies(node):
    rows = [row | {"time": FIRST_DAY_MILLIS + row["id"] % 12 * DAY_MILLIS} for row in events(0, 24_000)]
    node.load(batch_spec(rows))
    node.kill()
    sound = {copy: copy.read_bytes() for copy in (node.data_dir / "segment-cache").iterdir()}
    assert len(sound) == 12
    for copy, content in sound.items():
        copy.write_bytes(
            bytes(byte ^ 0xFF for byte in content[: len(content) // 2]) + content[len(content) // 2 :]
        )
    node.start().await_ready()
    assert node.sql("SELECT SUM(id) AS n FROM events WHERE EXTRACT(HOUR FROM __time) = 0") == [
        {"n": sum(range(24_000))}
    ]
    assert node.log().count("it is loaded again") >= 12
    assert {copy: copy.read_bytes() for copy in sound} == sound
