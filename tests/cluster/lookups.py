"""Posting lookups."""

from urllib.parse import quote

LOOKUPS = "/druid/coordinator/v1/lookups"
CONFIG = f"{LOOKUPS}/config"


def lookup_spec(entries, version="v1"):
    return {"version": version, "lookupExtractorFactory": {"type": "map", "map": entries}}


def lookup_path(name, tier="__default"):
    return f"{CONFIG}/{quote(tier, safe='')}/{quote(name, safe='')}"


def put_lookup(node, name, entries, version="v1", tier="__default"):
    reply = node.post(lookup_path(name, tier), lookup_spec(entries, version))
    assert reply.status == 202, reply.body


def drop_lookup(node, name, tier="__default"):
    reply = node.call("DELETE", lookup_path(name, tier))
    assert reply.status == 202, reply.body


def read_lookup_query(name):
    return {
        "queryType": "scan",
        "dataSource": {"type": "lookup", "lookup": name},
        "intervals": ["-5000/5000"],
        "columns": ["k", "v"],
        "resultFormat": "compactedList",
    }


def read_lookup(node, name):
    return dict(entry for batch in node.query(read_lookup_query(name)) for entry in batch["events"])


def joined_with_lookup(name, left="events", prefix="r."):
    return {
        "type": "join",
        "left": left,
        "right": {"type": "lookup", "lookup": name},
        "rightPrefix": prefix,
        "condition": f'page == "{prefix}k"',
        "joinType": "INNER",
    }


def every_page_to(value):
    return {f"page-{number}": value for number in range(7)}
