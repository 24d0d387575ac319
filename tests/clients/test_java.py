"""Compiles the JUnit tests in java/ against each client's jars, and runs them."""

import subprocess
from pathlib import Path

import pytest
from processes import BUILD
from tenants import OURS, Tenants

SOURCES = Path(__file__).with_name("java")
# The jars, by their profile in pom.xml, and the folder of their tests.
CLIENTS = {"avatica-oldest": "jdbc", "avatica-newest": "jdbc", "druidry": "druidry"}
# The driver's default calendar is the JVM's zone. One other than UTC shows a time that was shifted twice.
JAVA = ["java", "-ea", "-XX:TieredStopAtLevel=1", "-Duser.timezone=America/Lima", "-Dfile.encoding=UTF-8"]
JAVAC = ["javac", "-encoding", "UTF-8", "-proc:none", "-Xlint:all,-classfile,-path", "-Werror"]


def run_junit(server, client, folder, tmp_path):
    jars = BUILD / "clients" / "jars" / client
    assert jars.is_dir(), "scripts/test --all installs the clients"
    sources = sorted((SOURCES / folder).glob("*.java"))
    subprocess.run([*JAVAC, "-cp", jars / "*", "-d", tmp_path, *sources], check=True)

    tests = [source.stem for source in sources if source.stem.endswith("Test")]
    options = [f"-Dhenge.address={server.address}", "-cp", f"{tmp_path}:{jars}/*"]
    command = ["timeout", "600", *JAVA, *options, "org.junit.runner.JUnitCore", *tests]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as junit:
        for line in junit.stdout:
            print(line, end="")
            if line.endswith("Restart the server\n"):
                server.restart()
                print("Done", file=junit.stdin, flush=True)
    assert junit.returncode == 0


@pytest.mark.parametrize("client", CLIENTS)
def test_client(server, client, tmp_path):
    run_junit(server, client, CLIENTS[client], tmp_path)


@pytest.mark.parametrize("driver", ["avatica-oldest", "avatica-newest"])
def test_jdbc_with_a_token(start_node, driver, tmp_path, monkeypatch):
    node = Tenants.fill(start_node()).root
    monkeypatch.setenv("HENGE_TOKEN", node.issue("driver", read=[OURS]).token)
    run_junit(node, driver, "tokens", tmp_path)
