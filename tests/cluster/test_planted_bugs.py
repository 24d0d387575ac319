"""The bugs that show what the simulation finds are edits of the source, which must keep up with it."""

import runpy

from processes import PROJECT


def test_each_bug_still_has_its_place():
    planting = runpy.run_path(str(PROJECT / "tests/simulation/planted_bugs.py"))
    planted = "".join(planting["planted_sources"]().values())
    assert [bug for bug in planting["BUGS"] if f'PLANTED("{bug}")' not in planted] == []
