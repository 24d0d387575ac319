"""Help, flags and settings; and of `henge serve` its data folder, its ports, and how it ends."""

import json
import re
import signal
import socket

import pytest
from client import QUERIES
from events import await_ids, batch_spec, events, json_lines, local_files, query_of, stream_spec, total
from processes import ANY_PORT, Node, run_henge
from waiting import PATIENCE_SECONDS, wait_for


def refusal(*flags, folder, **variables):
    """What `henge serve` says as it fails to start."""
    result = run_henge("serve", *flags, folder=folder, **{"HENGE_HTTP": ANY_PORT} | variables)
    assert result.returncode > 0, result
    (line,) = (line for line in result.stderr.splitlines() if " info " not in line)
    assert line.startswith("henge: ")
    return line


def test_help_and_version(tmp_path):
    assert "serve" in run_henge("--help", folder=tmp_path).stdout
    assert "--deep-storage" in run_henge("serve", "--help", folder=tmp_path).stdout
    assert run_henge("--version", folder=tmp_path).stdout[0].isdigit()
    bare = run_henge(folder=tmp_path)
    assert (bare.returncode, bare.stdout) == (2, run_henge("help", folder=tmp_path).stdout)


def test_each_command_has_examples_and_help_shows_no_secret(tmp_path):
    listed = run_henge("--help", folder=tmp_path).stdout.split("Subcommands:\n")[1].split("\n\n")[0]
    commands = re.findall(r"^  (\w+)", listed, re.MULTILINE)
    assert {"serve", "sql", "query", "export", "import"} <= set(commands)
    variables = {
        "HENGE_S3_SECRET_ACCESS_KEY": "hunter2",
        "HENGE_URL": "a:hunter2@b",
        "HENGE_CONFIG": "absent",
    }
    for command in commands:
        shown = run_henge("help", command, folder=tmp_path, **variables)
        assert shown.returncode == 0
        assert f"henge {command}" in shown.stdout.split("Examples:")[1]
        assert "hunter2" not in shown.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sevre --memory 1G", "There is no command [sevre]; did you mean serve?"),
        ("juggle", "There is no command [juggle]; see `henge --help`"),
        ("serve --datadir a", "There is no flag [--datadir]; did you mean --data-dir?"),
        ("serve -memory 1G", "There is no flag [-memory]; did you mean --memory?"),
        ("export events --too a", "There is no flag [--too]; did you mean --to?"),
        ("--memory 1G serve", "Write --memory after the command"),
        ("sql SELECT 1", "[1] is one argument too many; put text with spaces in quotes"),
        ("export events", "--to is required; see `henge export --help`"),
        ("serve --s3-secret-key=hunter2", "There is no flag [--s3-secret-key]; "),
        ("serve --s3-secret-acess-key hunter2", "There is no flag [--s3-secret-acess-key]; did you mean"),
    ],
)
def test_a_slip_gets_one_line_that_names_the_nearest_word(tmp_path, closed_port, words, message):
    result = run_henge(*words.split(), folder=tmp_path, HENGE_URL=closed_port.address, HENGE_HTTP=ANY_PORT)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert result.stderr.startswith(f"henge: {message}")
    assert "hunter2" not in result.stderr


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


def test_variables_win_over_the_file_and_lose_to_flags(closing, tmp_path):
    config = tmp_path / "henge.toml"
    config.write_text('memory = "128M"\ntier = "cold"\ncapacity = "1G"\nroles = ["coordinator"]\n')
    node = closing(Node(tmp_path / "node", ["--tier", "hot"]))
    node.environment = {
        "HENGE_CONFIG": str(config),
        "HENGE_TIER": "warm",
        "HENGE_ROLES": "coordinator,broker",
        "HENGE_MEMORY": "",
        "HENGE_MEMROY": "1G",
        "HENGE_JOBS": "2",
    }
    node.start().await_ready()
    assert node.get("/status").json()["memory"]["maxMemory"] == 128 << 20
    assert node.role_figures("member", "tier") == ["hot"]
    assert (node.role_figures("broker", "queries") != [], node.role_figures("worker", "streams")) == (
        True,
        [],
    )
    assert re.findall("henge: .*", node.log()) == [
        "henge: warning: HENGE_MEMROY is ignored; did you mean HENGE_MEMORY?"
    ]


@pytest.mark.parametrize(
    ("key", "value"), [("memory", "lots"), ("roles", "juggler"), ("listen", "9000"), ("task-slots", "many")]
)
def test_a_bad_value_is_traced_to_its_variable_or_line(tmp_path, key, value):
    variable = "HENGE_" + key.upper().replace("-", "_")
    assert f"(--{key} is set by {variable})" in refusal(folder=tmp_path, **{variable: value})
    (tmp_path / "a.toml").write_text(f'# A comment\n{key} = "{value}"\n')
    assert f"(--{key} is set by line 2 of [a.toml])" in refusal("--config", "a.toml", folder=tmp_path)
    assert "set by" not in refusal(f"--{key}", value, "--config", "a.toml", folder=tmp_path)


def test_a_config_file_that_is_missing_is_traced_to_its_variable(tmp_path):
    message = refusal(folder=tmp_path, HENGE_CONFIG="absent.toml")
    assert "[absent.toml]: No such file or directory (the file is named by HENGE_CONFIG)" in message


@pytest.mark.parametrize("value", ["twitty9", "nwitty9", '"witty9', "'a'witty9", "0xwitty9", "1e99999"])
def test_a_secret_that_is_not_valid_toml_is_not_quoted(tmp_path, value):
    (tmp_path / "henge.toml").write_text(f"s3-secret-access-key = {value}\n")
    message = refusal("--config", "henge.toml", folder=tmp_path)
    assert "not valid TOML" in message
    assert not re.search("wi|'w|999", message.split('"4G"')[1].replace("while", ""))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_file_is_read_as_toml(start_node, tmp_path, encoding):
    config = tmp_path / "henge.toml"
    roles = 'roles = [\n  "coordinator", # a comment\n  "broker",\n]\n'
    config.write_text(f'tier = "a#b"\nmemory = 134_217_728\n{roles}', encoding=encoding, newline="\r\n")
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
        ('data_dir = "a"', "no key [data_dir]; did you mean [data-dir]?"),
        ("maxTimeChunks = 5", "no key [maxTimeChunks]; did you mean [max-time-chunks]?"),
        ('colour = "red"', "no key [colour]; the keys are the flags of `henge serve --help`"),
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
    assert "In line 2 of [henge.toml]" in message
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


def test_a_data_folder_that_cannot_be_written_is_refused(tmp_path):
    (tmp_path / "file").touch()
    assert "file/data" in refusal("--data-dir", "file/data", folder=tmp_path)
    (tmp_path / "data" / "lock").mkdir(parents=True)
    assert "Cannot write to [data]" in refusal("--data-dir", "data", folder=tmp_path)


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


def test_sigterm_ends_a_node_that_waits_for_its_deep_storage(closing, tmp_path):
    silent = closing(socket.create_server(("127.0.0.1", 0)))
    silent.settimeout(PATIENCE_SECONDS)
    location = f"webhdfs://127.0.0.1:{silent.getsockname()[1]}/henge"
    node = closing(
        Node(tmp_path / "node", ["--deep-storage", location, "--deep-storage-timeout-seconds", "600"])
    )
    node.launch()
    closing(silent.accept()[0])
    assert node.stop(signal.SIGTERM) in (0, -signal.SIGTERM)
