"""Runs the manual's examples as they stand in its pages, against real servers."""

import pytest
from manual import PAGES, blocks_of
from plans import PLANS, SKIPPED_LANGUAGES
from sandbox import Sandbox
from treatments import Plan, Run, Skip, Transcript

BY_LANGUAGE = {"sh": Run(), "console": Transcript()} | SKIPPED_LANGUAGES


def treatments_of(page):
    blocks, entries = blocks_of(page), PLANS.get(page.stem, Plan()).blocks
    treatments = {block: BY_LANGUAGE.get(block.language) for block in blocks}
    for piece, treatment in entries.items():
        found = [block for block in blocks if piece in block.text]
        assert len(found) == 1, f"{len(found)} blocks of {page.name} have [{piece}], which plans.py names"
        treatments[found[0]] = treatment
    for block, treatment in treatments.items():
        assert treatment, f"Say in tests/docs/plans.py how {block.place} is run, or why it is not"
    return treatments


def test_each_plan_is_for_a_page():
    assert PLANS.keys() <= {page.stem for page in PAGES}


@pytest.mark.parametrize("page", list(filter(blocks_of, PAGES)), ids=lambda page: page.stem)
def test_the_examples_work(page, tmp_path, closing):
    plan = PLANS.get(page.stem, Plan())
    runnable = {block: how for block, how in treatments_of(page).items() if not isinstance(how, Skip)}
    if not runnable:
        return
    sandbox = closing(Sandbox(tmp_path))
    sandbox.run(plan.setup)
    for block, treatment in runnable.items():
        print(f"Running {block.place}")
        text = block.text
        for written, stand_in in plan.stand_ins.items():
            text = text.replace(written, stand_in)
        treatment.check(sandbox, text)
