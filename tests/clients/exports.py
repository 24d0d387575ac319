"""An export's way through a real S3 or HDFS."""

from events import batch_spec, events, stored_ids
from processes import run_henge


def check_export_through(location, flags, start_node, folder):
    source, target = start_node(), start_node()
    source.load(batch_spec(events(0, 50)))

    def run(node, *arguments):
        return run_henge(*arguments, location, "--url", node.address, *flags, folder=folder)

    assert "holds no export" in run(target, "import", "--from").stderr
    assert run(source, "export", "events", "--to").returncode == 0
    assert "already holds an export" in run(source, "export", "events", "--to").stderr
    assert run(target, "import", "--from").returncode == 0
    assert stored_ids(target) == list(range(50))
