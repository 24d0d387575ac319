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
        (["--memory", "1,5G"], "--memory"),
        (["--memory", "1.5.1G"], "--memory"),
        (["--memory", "0.01G"], "--memory"),
        (["--memory", "99999999999T"], "--memory"),
        (["--capacity", "-1"], "--capacity"),
        (["--capacity", "0"], "--capacity"),
        (["--memcached", "nowhere"], "--memcached"),
        (["--memcached", "127.0.0.1:0"], "--memcached"),
        (["--max-running-queries", "0"], "--max-running-queries"),
        (["--max-queued-queries", "-1"], "--max-queued-queries"),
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


def test_a_config_file_is_read_as_toml(start_node, tmp_path):
    config = tmp_path / "henge.toml"
    roles = 'roles = [\n  "coordinator", # a comment\n  "broker",\n]\n'
    config.write_text(f'tier = "a#b"\nmemory = 134_217_728\n{roles}', encoding="utf-8-sig", newline="\r\n")
    node = start_node("--config", config).await_ready()
    assert node.get("/status").json()["memory"]["maxMemory"] == 128 << 20
    assert node.role_figures("member", "tier") == ["a#b"]
    assert node.role_figures("worker", "streams") == []


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ('tier = "cold', "not valid TOML"),
        ("tier", "not valid TOML"),
        ("tier =", "not valid TOML"),
        ('memory = "2G"', "not valid TOML"),
        ('data_dir = "a"', "no key [data_dir]; use one of: advertise, allow-plain-cluster,"),
        ("[serve]", "[serve] is a table"),
        ("tier = true", "[tier] takes a text"),
        ('allow-plain-cluster = "no"', "[allow-plain-cluster] takes true or false"),
        ('tier = ["a", "b"]', "[tier] takes a text"),
        ("roles = []", "[roles] is an empty list"),
    ],
)
def test_a_bad_line_of_a_config_file_is_named(tmp_path, line, named):
    (tmp_path / "henge.toml").write_text(f'memory = "1G"\n{line}\n')
    message = refusal("--config", "henge.toml", folder=tmp_path)
    assert "Line 2 of the --config file" in message
    assert named in message


def test_a_size_may_have_a_fraction(start_node):
    assert start_node("--memory", "1.5G").get("/status").json()["memory"]["maxMemory"] == 1536 << 20


def test_one_port_cannot_serve_both_http_and_other_nodes(tmp_path, closed_port):
    flags = ("--http", closed_port.address, "--listen", closed_port.address)
    assert "--listen and --http" in refusal(*flags, folder=tmp_path)


def test_a_data_folder_or_port_in_use_is_refused(node, tmp_path):
    assert "Another Henge is using" in refusal("--data-dir", node.data_dir, folder=tmp_path)
    assert node.address in refusal("--http", node.address, folder=tmp_path)
    assert f"{node.address}: the port is in use" in refusal("--listen", node.address, folder=tmp_path)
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
