"""An upload as the manual has it."""

import gzip
import json
import subprocess

from remote import event_file, ids_of, spec_for


def test_files_posted_with_their_spec(start_with, tmp_path):
    node = start_with()
    (tmp_path / "spec.json").write_text(json.dumps(spec_for([], "posted")))
    # Large enough that curl waits for "100 Continue".
    (tmp_path / "monday.json").write_bytes(event_file(0, 15_000))
    (tmp_path / "tuesday.json.gz").write_bytes(gzip.compress(event_file(15_000, 15_010)))
    parts = ["-F", "spec=@spec.json", "-F", "file=@monday.json", "-F", "file=@tuesday.json.gz"]
    command = ["curl", "-sS", "--fail-with-body", f"{node.address}/henge/v1/load", *parts]
    answer = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout
    assert node.await_task(json.loads(answer)["task"])["status"] == "SUCCESS"
    assert ids_of(node, "posted") == list(range(15_010))
