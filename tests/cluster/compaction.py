"""What the tests of compaction share."""

from events import batch_spec, events


def segments(node):
    """The ids of those that are published."""
    rows = node.sql_rows(
        "SELECT segment_id FROM sys.segments WHERE datasource = 'events' AND is_published = 1"
    )
    return sorted(segment for (segment,) in rows)


def append_in_parts(node, parts, size=30):
    for part in range(parts):
        node.load(batch_spec(events(part * size, (part + 1) * size), append=True))
