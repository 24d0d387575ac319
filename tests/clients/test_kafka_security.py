"""SASL and TLS against Kafka's own broker. All supervisors start at once, so that their waits overlap."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from certificates import KEY_PASSWORD, STORE_PASSWORD, Certificates
from client import SUPERVISORS
from events import TOPIC, data_schema, events, stream_spec
from kafka_broker import KafkaBroker
from waiting import wait_for, wait_until_equal

PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required"
SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule required"
# As JAAS quotes: plain "secret"
PLAIN_LOGIN = rf'{PLAIN} username="pat" password="plain \"secret\"";'
SCRAM_LOGIN = f"{SCRAM} username='sam' password='scram-secret';"
LISTENERS = {"SASL": "SASL_PLAINTEXT", "BOTH": "SASL_SSL", "MUTUAL": "SSL", "MISNAMED": "SSL"}
EVENTS = 5


def sasl(mechanism, login):
    return {"sasl.mechanism": mechanism, "sasl.jaas.config": login}


def store(kind, name, password=None):
    """A name that starts with @ is that of one of the certificates' files."""
    return {f"ssl.{kind}.location": f"@{name}", f"ssl.{kind}.password": password}


TRUST = store("truststore", "root.crt")
CLIENT = store("keystore", "client.pem")
LOGIN = sasl("PLAIN", PLAIN_LOGIN)
FROM_ENVIRONMENT = {
    "druid.dynamic.config.provider": {"type": "environment", "variables": {"sasl.jaas.config": "LOGIN"}},
    "ssl.truststore.password": {"type": "environment", "variable": "STORE"},
}
INLINE = {
    "ssl.truststore.certificates": "<root.crt",
    "ssl.keystore.key": "<locked.key",
    "ssl.keystore.certificate.chain": "<client.chain",
    "ssl.key.password": KEY_PASSWORD,
}
NATIVE_TLS = {
    "ssl.ca.location": "@root.crt",
    "ssl.certificate.location": "@client.chain",
    "ssl.key.location": "@locked.key",
    "ssl.key.password": KEY_PASSWORD,
}
JKS_CLIENT = store("keystore", "client.jks", STORE_PASSWORD)

ACCEPTED = {
    "plain": ("SASL", LOGIN),
    "scram256": ("SASL", sasl("SCRAM-SHA-256", SCRAM_LOGIN)),
    "scram512": ("BOTH", sasl("SCRAM-SHA-512", SCRAM_LOGIN) | store("truststore", "trust.p12", KEY_PASSWORD)),
    "native_sasl": (
        "SASL",
        {"sasl.mechanisms": "PLAIN", "sasl.username": "pat", "sasl.password": 'plain "secret"'},
    ),
    "environment": ("BOTH", sasl("PLAIN", None) | store("truststore", "trust.jks") | FROM_ENVIRONMENT),
    "trusts_middle": ("BOTH", LOGIN | store("truststore", "middle.crt")),
    "saved_on_windows": ("BOTH", LOGIN | store("truststore", "windows.crt")),
    "jks": ("MUTUAL", store("truststore", "trust.jks") | JKS_CLIENT | {"ssl.key.password": KEY_PASSWORD}),
    "pkcs12": ("MUTUAL", TRUST | store("keystore", "client.p12", KEY_PASSWORD)),
    "old_pkcs12": ("MUTUAL", TRUST | store("keystore", "old.p12", KEY_PASSWORD)),
    "pem": ("MUTUAL", TRUST | CLIENT),
    "inline": ("MUTUAL", INLINE),
    "native_tls": ("MUTUAL", NATIVE_TLS),
    "any_host": ("MISNAMED", TRUST | {"ssl.endpoint.identification.algorithm": ""}),
}

REFUSED = {
    "wrong_plain": (
        "SASL",
        sasl("PLAIN", f"{PLAIN} username=pat password=bad-secret;"),
        "Invalid username or password",
    ),
    "wrong_scram": (
        "SASL",
        sasl("SCRAM-SHA-256", f"{SCRAM} username=sam password=bad-secret;"),
        "invalid credentials",
    ),
    "untrusted": ("BOTH", LOGIN | store("truststore", "stranger.crt"), "certificate verify failed"),
    "no_truststore": ("BOTH", LOGIN, "certificate verify failed"),
    "wrong_host": ("MISNAMED", TRUST, "certificate verify failed"),
    "no_client_key": ("MUTUAL", TRUST, "certificate"),
    "unknown_client": ("MUTUAL", TRUST | store("keystore", "stranger.pem"), "certificate"),
    "locked_jks": (
        "BOTH",
        LOGIN | store("truststore", "trust.jks", "bad-secret"),
        "does not open with its password",
    ),
    "locked_jks_key": ("MUTUAL", TRUST | JKS_CLIENT, "does not open with ssl.key.password"),
    "locked_pkcs12": ("MUTUAL", TRUST | store("keystore", "client.p12"), "needs a password"),
    "cut_jks": ("BOTH", LOGIN | store("truststore", "cut.jks"), "is damaged"),
    "keyless": ("MUTUAL", TRUST | store("keystore", "trust.jks"), "holds no private key"),
}


def broker_properties(certificates):
    users = rf'{PLAIN} user_pat="plain \\"secret\\"";'
    properties = {
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": certificates.path("broker.pem"),
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": certificates.path("root.crt"),
        "listener.name.mutual.ssl.client.auth": "required",
        "listener.name.misnamed.ssl.keystore.location": certificates.path("elsewhere.pem"),
    }
    for listener in ("sasl", "both"):
        for mechanism in ("plain", "scram-sha-256", "scram-sha-512"):
            login = users if mechanism == "plain" else f"{SCRAM};"
            properties[f"listener.name.{listener}.{mechanism}.sasl.jaas.config"] = login
    return properties


@pytest.fixture(scope="module")
def secured(keep, start_with, tmp_path_factory):
    certificates = Certificates(tmp_path_factory.mktemp("certificates"))
    certificates.write("windows.crt", "\ufeff" + certificates.text("root.crt").replace("\n", "\r\n"))
    Path(certificates.path("cut.jks")).write_bytes(Path(certificates.path("trust.jks")).read_bytes()[:200])
    kafka = keep(KafkaBroker(tmp_path_factory.mktemp("secured"), broker_properties(certificates), LISTENERS))
    users = [f"--add-scram=SCRAM-SHA-{bits}=[name=sam,password=scram-secret]" for bits in (256, 512)]
    kafka.start(*users).create_topic(TOPIC)
    kafka.produce(TOPIC, events(0, EVENTS))
    node = start_with(LOGIN=PLAIN_LOGIN, STORE=STORE_PASSWORD)

    def filled(value):
        """<NAME stands for a file's text on one line, as specs have it."""
        if isinstance(value, str) and value.startswith("<"):
            return certificates.text(value[1:]).replace("\n", " ")
        return certificates.path(value[1:]) if isinstance(value, str) and value.startswith("@") else value

    def spec_of(name):
        listener, properties, *_ = (ACCEPTED | REFUSED)[name]
        spec = stream_spec(kafka, schema=data_schema() | {"dataSource": name})
        spec["spec"]["ioConfig"]["consumerProperties"] = {
            "bootstrap.servers": kafka.addresses[listener],
            "security.protocol": LISTENERS[listener],
        } | {key: filled(value) for key, value in properties.items()}
        return spec

    for name in ACCEPTED | REFUSED:
        node.supervise(spec_of(name))
    return SimpleNamespace(node=node, kafka=kafka, spec_of=spec_of)


def await_rows(node, datasource, count):
    query = f'SELECT COUNT(*) FROM "{datasource}"'
    wait_until_equal(lambda: json.loads(node.post_sql(query, resultFormat="array").body), [[count]])


@pytest.mark.parametrize("name", ACCEPTED)
def test_a_supervisor_reads_through(secured, name):
    await_rows(secured.node, name, EVENTS)


@pytest.mark.parametrize("name", REFUSED)
def test_the_status_names_why_a_connection_fails(secured, name):
    cause = REFUSED[name][2]
    status = wait_for(
        lambda: secured.node.stream_status(name), lambda seen: cause in str(seen["recentErrors"])
    )
    assert not status["healthy"]


@pytest.mark.parametrize("name", ["scram512", "jks"])
def test_the_sampler_and_a_proposal_connect_too_and_show_no_secret(secured, name):
    spec = secured.spec_of(name)
    sample = secured.node.post("/druid/indexer/v1/sampler", spec)
    assert sample.json()["numRowsIndexed"] == EVENTS
    proposal = secured.node.post("/henge/v1/propose", spec["spec"]["ioConfig"])
    assert proposal.json()["rowsSampled"] == EVENTS
    assert b"secret" not in sample.body + proposal.body
    assert "is masked" in secured.node.post(SUPERVISORS, proposal.json()["spec"] | {"id": "new"}).error(400)


@pytest.mark.parametrize("name", ["environment", "inline"])
def test_a_topic_is_written_with_its_supervisor_s_login(secured, name):
    topic = f"written_{name}"
    secured.kafka.create_topic(topic)
    spec = secured.spec_of(name)
    spec["spec"]["ioConfig"]["topic"] = spec["spec"]["dataSchema"]["dataSource"] = topic
    secured.node.supervise(spec)
    assert secured.node.post(f"/henge/v1/topics/{topic}", events(0, 3)).json()["result"]["sent"] == 3
    await_rows(secured.node, topic, 3)
