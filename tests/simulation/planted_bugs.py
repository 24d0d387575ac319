"""Plants bugs in a copy of the source, and shows that the simulation finds each. Run by scripts/simulate.

All go into one build, each behind PLANTED("name"), which an environment variable switches on.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]
MOST_SEEDS = 3000
SWITCH = """#pragma GCC diagnostic ignored "-Wmisleading-indentation"
#include <cstdlib>
#include <string_view>
#define PLANTED(name) (std::string_view(std::getenv("HENGE_PLANTED_BUG")) == (name))
"""

# By bug: the file, a text that it has once, and what takes its place. BUG is true while the bug is on.
BUGS = {
    "offsets are published apart from their segments": [
        ("storage/changes/streams.cpp", "stream.offsets[partition] = offset;", "if (!BUG) {TEXT}"),
        (
            "storage/changes/streams.cpp",
            "stream.offsets.insert(change.starts.begin(), change.starts.end());",
            "if (BUG) for (const auto& [key, start] : change.starts) stream.offsets[key] = start;\nTEXT",
        ),
        (
            "actors/stream/publisher.cpp",
            'crashPoint("after-publish");',
            """if (BUG) setting_.peon.insist(setting_.colleagues.metadata,
                   setting_.services.commitOf(AddPartitions{
                       setting_.order.stream, numbering_->version, firstUnpublished().to}),
                   [](const Result<Record>&) {});""",
        ),
    ],
    "a peon lets go of its rows before the handoff": [
        (
            "actors/stream/leader.cpp",
            "std::min(directive.releaseBelow,",
            "std::min(BUG ? UINT64_MAX : directive.releaseBelow,",
        ),
    ],
    "a push is acknowledged before its log is synced": [
        ("ingest/stream/push_log.cpp", 'crashPoint("before-log-sync");', "if (BUG) return;"),
    ],
    "a push is acknowledged although a listed disk lacks it": [
        (
            "actors/stream/leader.cpp",
            "disks.insert(setting_.disk);",
            "if (BUG) disks.insert(listed_.begin(), listed_.end()); TEXT",
        ),
    ],
    "idempotency keys are not published": [
        ("actors/stream/publisher.cpp", "if (!generation.receipts.empty()) {", "if (!BUG) TEXT"),
    ],
    "a new file is not synced before it gets its name": [
        ("base/file_system.cpp", "files.sync(temporary);", "if (!BUG) TEXT"),
    ],
    "an overwrite does not wait for the streams to publish": [
        (
            "actors/overlord/task_runner.cpp",
            "if (datasources.empty()) {",
            "if (datasources.empty() || BUG) {",
        ),
    ],
    "a task says SUCCESS before the brokers have its rows": [
        (
            "actors/overlord/task_runner.cpp",
            "IngestMeter::ofProcess().addLoaded(task);",
            "if (BUG) stop(); TEXT",
        ),
    ],
    "a coordinator that was replaced writes where the journal was trimmed": [
        ("storage/metadata_store.cpp", "if (lookAtCheckpoints().newest() > position()) {", "if (!BUG) TEXT"),
    ],
}


def planted_sources():
    """The text of each file that has a bug, by its path. Fails if the source has moved on."""
    texts = {}
    for bug, edits in BUGS.items():
        for path, text, replacement in edits:
            source = texts.get(path) or SWITCH + (PROJECT / path).read_text()
            if source.count(text) != 1:
                raise ValueError(f"To plant the bug that {bug}, {path} must have this once: {text}")
            planted = replacement.replace("BUG", f'PLANTED("{bug}")').replace("TEXT", text)
            texts[path] = source.replace(text, planted)
    return texts


def build_copy(copy):
    # The build would compile a source that has been moved or deleted since the last copy.
    shutil.rmtree(copy, ignore_errors=True)
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=PROJECT, text=True).split("\0")[:-1]
    for path in tracked:
        (copy / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(PROJECT / path, copy / path)
    for path, text in planted_sources().items():
        (copy / path).write_text(text)
    build = copy / "build"
    environment = os.environ | {"HENGE_BUILD_DIR": str(build)}
    subprocess.run([copy / "scripts/build", "henge-simulate"], env=environment, check=True)
    return build / "henge-simulate"


def main():
    simulate = build_copy(Path(os.environ["HENGE_BUILD_DIR"]) / "planted")
    missed = 0
    for bug in BUGS:
        run = subprocess.run(
            [simulate, "--seeds", str(MOST_SEEDS), "--until-failure"],
            env=os.environ | {"HENGE_PLANTED_BUG": bug},
            capture_output=True,
            text=True,
        )
        found = [line for line in run.stdout.splitlines() if " FAILED " in line]
        outcome = found[0] if found else f"NOT FOUND; the simulation ended with status {run.returncode}"
        print(f"{bug}:\n    {outcome}", flush=True)
        missed += not found
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
