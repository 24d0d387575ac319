"""Lookups: Druid's API for them, and their way to every node."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from client import QUERIES
from events import COUNT, await_ids, batch_spec, events, query_of, stream_spec
from lookups import (
    CONFIG,
    LOOKUPS,
    drop_lookup,
    every_page_to,
    joined_with_lookup,
    lookup_path,
    lookup_spec,
    put_lookup,
    read_lookup,
    read_lookup_query,
)

INTROSPECT = "/druid/v1/lookups/introspect"
COLOURS = {"r": "red", "g": "grün", "": "empty", "n": None}


def test_lookups_are_posted_listed_and_deleted(node):
    assert node.post(CONFIG, {}).status == 202
    assert node.get(CONFIG).json() == []
    assert node.get(f"{CONFIG}?discover=true").json() == ["__default"]

    tiers = {
        "__default": {"colours": lookup_spec(COLOURS), "none": lookup_spec({})},
        "other": {"a/b ü": lookup_spec({"1": "one"})},
    }
    assert node.post(CONFIG, tiers).status == 202
    assert node.get(f"{CONFIG}/all").json() == tiers
    assert node.get(CONFIG).json() == ["__default", "other"]
    assert node.get(f"{CONFIG}/__default").json() == ["colours", "none"]
    assert node.get(f"{CONFIG}/other?detailed=true").json() == tiers["other"]
    assert node.get(lookup_path("a/b ü", "other")).json() == lookup_spec({"1": "one"})
    assert read_lookup(node, "colours") == COLOURS
    assert read_lookup(node, "none") == {}

    assert node.get(f"{INTROSPECT}/colours").json() == COLOURS
    assert node.get(f"{INTROSPECT}/colours/keys").json() == ["", "g", "n", "r"]
    assert node.get(f"{INTROSPECT}/colours/values").json() == ["empty", "grün", None, "red"]

    drop_lookup(node, "colours")
    assert node.call("DELETE", f"{CONFIG}/other").status == 202
    assert node.get(f"{CONFIG}/all").json() == {"__default": {"none": lookup_spec({})}}
    for method, path in [("GET", lookup_path("colours")), ("DELETE", lookup_path("colours"))]:
        assert "[colours]" in node.call(method, path).error(404)
    for method in ("GET", "DELETE"):
        assert "[other]" in node.call(method, f"{CONFIG}/other").error(404)
    assert "[colours]" in node.get(f"{INTROSPECT}/colours").error(404)
    assert "[colours]" in node.post(QUERIES, read_lookup_query("colours")).error(400)


def test_an_update_needs_a_later_version_and_applies_whole_or_not_at_all(node):
    put_lookup(node, "a", {"k": "first"}, "v9")
    for version in ("v9", "v10"):
        update = {"__default": {"new": lookup_spec({}), "a": lookup_spec({"k": "second"}, version)}}
        assert "[v9]" in node.post(CONFIG, update).error(409)
    assert node.get(f"{CONFIG}/__default").json() == ["a"]
    assert read_lookup(node, "a") == {"k": "first"}
    put_lookup(node, "a", {"k": 2}, "w")
    assert read_lookup(node, "a") == {"k": "2"}


def test_the_default_tier_comes_first_and_any_other_serves(node):
    put_lookup(node, "a", {"k": "upper"}, tier="Upper")
    assert read_lookup(node, "a") == {"k": "upper"}
    put_lookup(node, "a", {"k": "default"})
    assert read_lookup(node, "a") == {"k": "default"}


def test_bad_specs_are_refused_by_name(node):
    for spec, named in [
        ({"version": "1", "lookupExtractorFactory": {"type": "cachedNamespace"}}, "[cachedNamespace]"),
        ({"version": "1", "lookupExtractorFactory": {"type": "map"}}, "lookupExtractorFactory.map"),
        ({"lookupExtractorFactory": {"type": "map", "map": {}}}, "[version]"),
        (lookup_spec({"k": ["list"]}), "map.k"),
        (lookup_spec({"k": "x" * 2**24}), "16 MiB"),
    ]:
        assert named in node.post(lookup_path("a"), spec).error(400)
    assert "UTF-8" in node.post(f"{CONFIG}/__default/%FF", lookup_spec({})).error(400)
    assert node.get(CONFIG).json() == []


@pytest.mark.parametrize("loses_store", [False, True])
def test_lookups_survive_a_crash(node, loses_store):
    put_lookup(node, "kept", {"k": "old"})
    put_lookup(node, "kept", COLOURS, "v2")
    put_lookup(node, "dropped", {})
    drop_lookup(node, "dropped")
    node.kill()
    if loses_store:
        shutil.rmtree(node.data_dir / "metadata")
    node.start().await_ready()
    assert node.get(f"{CONFIG}/all").json() == {"__default": {"kept": lookup_spec(COLOURS, "v2")}}
    assert read_lookup(node, "kept") == COLOURS


def test_every_broker_has_a_change_once_it_is_answered(start_pair):
    leader, joiner = start_pair("coordinator,overlord,broker", "broker,historical,worker")
    put_lookup(leader, "unchanged", COLOURS)
    for number in range(10):
        put_lookup((leader, joiner)[number % 2], "a", {"k": str(number)}, f"v{number}")
        assert [read_lookup(node, "a") for node in (joiner, leader)] == [{"k": str(number)}] * 2
    assert read_lookup(joiner, "unchanged") == COLOURS

    loaded = {"loaded": True}
    assert joiner.get(f"{LOOKUPS}/status").json() == {"__default": {"a": loaded, "unchanged": loaded}}
    assert joiner.get(f"{LOOKUPS}/status/__default/a?detailed=true").json() == loaded | {"pendingNodes": []}
    nodes = joiner.get("/henge/v1/roles").json()
    state = {"current": {"a": "v9", "unchanged": "v1"}, "toLoad": {}, "toDrop": []}
    assert leader.get(f"{LOOKUPS}/nodeStatus?detailed=false").json() == {
        "__default": dict.fromkeys(nodes, state)
    }
    for name, detailed in leader.get(f"{LOOKUPS}/nodeStatus/__default").json().items():
        assert detailed["current"]["unchanged"] == lookup_spec(COLOURS)
        assert leader.get(f"{LOOKUPS}/nodeStatus/__default/{name}").json() == detailed


def test_each_way_to_name_a_lookup_reaches_another_process(start_pair):
    leader, _ = start_pair("coordinator,overlord,broker", "historical,worker")
    leader.load(batch_spec(events(0, 70)))

    def queries(name):
        extraction = {"type": "registeredLookup", "lookup": name}
        expression = {"type": "expression", "name": "found", "expression": f"lookup(page, '{name}')"}
        ways = [
            {"dimensions": [{"type": "lookup", "dimension": "page", "name": name}]},
            {"dimensions": [{"type": "extraction", "dimension": "page", "extractionFn": extraction}]},
            {"dimensions": ["found"], "virtualColumns": [expression]},
            {"dimensions": ["r.v"], "dataSource": joined_with_lookup(name)},
        ]
        common = {"aggregations": [COUNT], "context": {"resultAsArray": True}}
        return [query_of("groupBy", **common, **way) for way in ways]

    for version in ("first", "second"):
        put_lookup(leader, "pages", every_page_to(version), version)
        assert [leader.query(query) for query in queries("pages")] == [[[version, 70]]] * 4
    for query in queries("absent"):
        assert "[absent]" in leader.post(QUERIES, query).error(400)


def test_a_query_sees_one_version_of_every_lookup_on_every_node(start_pair, kafka):
    leader, joiner = start_pair("coordinator,overlord,broker,worker", "broker,historical")
    leader.load(batch_spec(events(0, 70)))
    leader.supervise(stream_spec(kafka))
    kafka.produce(events(70, 140))
    for node in (leader, joiner):
        await_ids(node, range(140))

    def swap(number):
        spec = lookup_spec(every_page_to(str(number)), f"{number:03}")
        assert leader.post(CONFIG, {"__default": {"a": spec, "b": spec}}).status == 202

    both = joined_with_lookup("b", joined_with_lookup("a", prefix="a."), "b.")
    query = query_of("groupBy", dataSource=both, dimensions=["a.v", "b.v"], aggregations=[COUNT])

    def versions_seen(node):
        seen = [0]
        while seen[-1] < 30:
            (row,) = (result["event"] for result in node.query(query))
            assert row == {"a.v": row["a.v"], "b.v": row["a.v"], "rows": 140}
            seen.append(int(row["a.v"]))
        return seen

    swap(0)
    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(versions_seen, node) for node in (leader, joiner)]
        for number in range(1, 31):
            swap(number)
        for reader in readers:
            assert reader.result() == sorted(reader.result())
