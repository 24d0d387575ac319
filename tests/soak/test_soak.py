"""The shortest soak, so that it keeps working, and proof that its checks can fail."""

from growth import ALLOWED_GROWTH, growth_in
from orphans import orphans_in
from soak import Soak


def test_a_figure_that_keeps_rising_has_grown_and_one_that_only_warms_up_has_not():
    def samples(threads):
        return [dict.fromkeys(ALLOWED_GROWTH, 10) | {"threads": threads(number)} for number in range(40)]

    assert growth_in(samples(lambda number: 20 + number // 2), "broker") == ["threads"]
    assert growth_in(samples(lambda number: 20 + min(number, 10)), "broker") == []


def test_one_round_of_kills_leaves_no_orphan_but_those_that_are_planted(keep, tmp_path):
    soak = Soak(keep, tmp_path, seed=1)
    soak.run(seconds=0)
    assert set(soak.kills.values()) == {1}
    assert "answers checked" in soak.figures()
    assert soak.orphans() == []

    worker = soak.fleet.having("worker")[0]
    planted = [soak.fleet.deep_storage / "journal" / "0.partial", worker.data_dir / "spill" / "forgotten"]
    for file in planted:
        file.touch()
    assert set(orphans_in(soak.fleet, soak.pushes())) >= set(map(str, planted))
