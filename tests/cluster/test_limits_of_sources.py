"""The stated limits of input sources, each just past its value."""

import pytest
from capped import MIB, Limit, each, repeated
from events import events, json_lines
from test_http_source import ROWS, Web, answer
from test_limits_of_ingestion import spec_of

pytestmark = pytest.mark.measures_memory

DIGIT = "{0,1,2,3,4,5,6,7,8,9}"


def paths(name, value, words, patterns, **options):
    """Each pattern follows the path of a folder that has the file `0`."""

    def attempt(node, size):
        folder = node.data_dir.parent
        (folder / "0").write_text(json_lines(events(0, 1)))
        start = f"file://{folder}/"
        return node.try_task(spec_of({"type": "hdfs", "paths": patterns(start, size)}))

    return Limit(name, value, words, attempt, **options)


@each(
    paths("bytes of a path", 65_536, "65536 bytes", lambda start, n: start.ljust(n - 1, "/") + "0"),
    paths(
        "choices of a path", 10_000, "10000 others", lambda start, n: f"{start}{{{repeated('#', n, ',')}}}"
    ),
    paths(
        "MiB of paths written out",
        16,
        "16 MiB",
        lambda start, n: [start.ljust(MIB // 100, "/") + DIGIT * 2] * n,
        is_tried_at_value=False,
    ),
)
def test_a_limit_of_paths(capped, case):
    case.check(capped)


@pytest.mark.parametrize(
    "patterns",
    [[DIGIT * 4 + "a" * 65_000], [DIGIT * 4 + "{a}" * 20_000], [DIGIT * 4] * 5000],
    ids=["long", "many braces", "many paths"],
)
def test_paths_that_are_each_within_the_limits_do_not_multiply(capped, tmp_path, patterns):
    source = {"type": "hdfs", "paths": [f"file://{tmp_path}/{pattern}" for pattern in patterns]}
    assert "16 MiB" in capped.try_task(spec_of(source))
    capped.check_unharmed()


def test_the_limit_on_a_glob_of_objects(capped, closed_port):
    source = {
        "type": "s3",
        "prefixes": ["s3://logs/"],
        "endpointConfig": {"url": f"http://{closed_port.address}"},
    }
    assert "65536 bytes" in capped.try_task(spec_of(source | {"objectGlob": "*" * 65_537}))
    capped.check_unharmed()


def test_the_limit_on_files(roomy, closed_port):
    source = {"type": "http", "uris": [f"http://{closed_port.address}/{at}" for at in range(250_001)]}
    assert "250000 files" in roomy.try_task(spec_of(source))
    roomy.check_unharmed()


def test_the_limit_on_redirects(capped, closing):
    web = closing(Web())

    def redirected(node, times):
        source = web.source("/0", answer(ROWS))
        for at in range(times):
            source = web.source(f"/{at + 1}", answer(status=302, Location=f"/{at}"))
        return node.try_task(spec_of(source))

    Limit("redirects", 10, "(10) redirects", redirected).check(capped)
