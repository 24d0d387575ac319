"""`henge serve`: its flags, its config file, its data folder, and how it ends."""

import json
import signal

import pytest
from client import QUERIES
from events import await_ids, batch_spec, events, json_lines, local_files, query_of, stream_spec, total
from processes import ANY_PORT, run_henge
from waiting import wait_for


def refusal(*flags, folder):
    """What `henge serve` says as it fails to start."""
    result = run_henge("serve", *([] if "--http" in flags else ["--http", ANY_PORT]), *flags, folder=folder)
    assert result.returncode > 0, result
    return result.stderr


def test_help_and_version(tmp_path):
    assert "serve" in run_henge("--help", folder=tmp_path).stdout
    assert "--deep-storage" in run_henge("serve", "--help", folder=tmp_path).stdout
    assert run_henge("--version", folder=tmp_path).stdout[0].isdigit()
    assert run_henge(folder=tmp_path).returncode > 0


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--colour"], "--colour"),
        (["--http", "8888"], "--http"),
        (["--http", "127.0.0.1:70000"], "--http"),
        (["--listen", "nowhere"], "--listen"),
        (["--memory", "lots"], "--memory"),
        (["--memory", "1K"], "--memory"),
        (["--memory", "-1"], "--memory"),
        (["--capacity", "-1"], "--capacity"),
        (["--capacity", "0"], "--capacity"),
        (["--data-dir", ""], "--data-dir"),
        (["--roles", "coordinator,juggler"], "juggler"),
        (["--roles", "broker"], "--join"),
        (["--roles", "broker", "--join", "nowhere"], "--join"),
        (["--deep-storage", "tape://vault"], "--deep-storage"),
        (["--config", "absent.toml"], "absent.toml"),
    ],
    ids=str,
)
def test_a_bad_flag_is_named_and_nothing_is_created(tmp_path, flags, named):
    assert named in refusal(*flags, folder=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_historical_that_joins_needs_the_shared_folder(tmp_path, closed_port):
    assert "--deep-storage" in refusal(
        "--roles", "historical", "--join", closed_port.address, folder=tmp_path
    )


def test_a_config_file_sets_options_and_flags_win(start_node, tmp_path):
    config = tmp_path / "henge.toml"
    config.write_text('memory = "128M"\ntier = "cold"\nroles = ["coordinator", "broker"]\n')
    node = start_node("--config", config, "--tier", "hot").await_ready()
    assert node.get("/status").json()["memory"]["maxMemory"] == 128 << 20
    assert node.role_figures("member", "tier") == ["hot"]
    assert node.role_figures("worker", "streams") == []


def test_an_unknown_key_in_a_config_file_is_named(tmp_path):
    (tmp_path / "henge.toml").write_text('memroy = "1G"\n')
    assert "memroy" in refusal("--config", "henge.toml", folder=tmp_path)


def test_a_data_folder_or_port_in_use_is_refused(node, tmp_path):
    assert "Another Henge is using" in refusal("--data-dir", node.data_dir, folder=tmp_path)
    assert node.address in refusal("--http", node.address, folder=tmp_path)
    assert node.address in refusal("--listen", node.address, folder=tmp_path)
    node.load(batch_spec(events(0, 4)))
    assert total(node) == 4


def test_a_data_folder_is_refused_with_another_deep_storage(node, tmp_path):
    node.load(batch_spec(events(0, 4)))
    node.kill()
    assert "--deep-storage" in refusal(
        "--data-dir", node.data_dir, "--deep-storage", "other", folder=tmp_path
    )


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT], ids=lambda ending: ending.name)
def test_a_signal_ends_a_busy_node_cleanly(node, kafka, tmp_path, ending):
    rows = 100_000
    for number in (1, 2):
        (tmp_path / f"{number}.json").write_text(json_lines(events(number * rows, (number + 1) * rows)))
    node.load(batch_spec(local_files(tmp_path / "1.json")))
    node.supervise(stream_spec(kafka, maxRowsInMemory=100, maxRowsPerSegment=500))
    kafka.produce(events(0, 1000))
    wait_for(lambda: total(node) > rows)
    with node.connect() as idle, node.connect() as slow:
        idle.connect()
        slow.request("POST", QUERIES, json.dumps(query_of("scan")))
        unread = slow.getresponse()
        kafka.produce(events(1000, 5000))
        task = node.submit(batch_spec(local_files(tmp_path / "2.json"), append=True))
        assert node.stop(ending) == 0
        unread.close()
    node.start().await_ready()
    assert node.await_task(task)["status"] == "SUCCESS"
    await_ids(node, [*range(5000), *range(rows, 3 * rows)])


def test_sigterm_ends_both_nodes_of_a_busy_pair_cleanly(start_pair, kafka):
    pair = start_pair("coordinator,overlord,broker", "historical,worker")
    pair[0].supervise(stream_spec(kafka, maxRowsPerSegment=100))
    kafka.produce(events(0, 250))
    await_ids(pair[0], range(250))
    assert [node.stop(signal.SIGTERM) for node in pair] == [0, 0]
