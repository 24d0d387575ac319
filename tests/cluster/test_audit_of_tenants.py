"""What the audit log says of teams that share a cluster, and what they cannot do to it."""

import pytest
from client import POLICY, SUPERVISORS, TASKS
from pushes import push_spec
from tenants import OURS, Tenants, reindex_spec, schema_of
from waiting import wait_for

SAMPLER = "/druid/indexer/v1/sampler"


@pytest.fixture(scope="module")
def tenants(start):
    return Tenants.fill(start("--audit-size", "4M"))


@pytest.fixture(scope="module")
def us(tenants):
    return tenants.root.issue("us", read=[OURS], write=[OURS])


def latest(tenants, **filters):
    query = "&".join(f"{name}={value}" for name, value in filters.items())
    return tenants.root.get(f"/henge/v1/audit?{query}").json()["records"]


def test_a_flood_of_changes_pushes_out_none_of_an_admins(tenants, us):
    padded = push_spec(OURS, schema=schema_of(OURS)) | {"padding": "x" * 8000}
    for _ in range(60):
        us.supervise(padded)
    assert len(latest(tenants, caller="us", kind="change")) < 60
    assert f"{POLICY}/tokens/us" in [
        record["path"] for record in latest(tenants, caller="root", kind="change")
    ]


def test_a_change_of_a_supervisor_or_task_names_its_datasource(tenants, us):
    for path in (f"{TASKS}/{tenants.our_task}/shutdown", f"{SUPERVISORS}/{OURS}/suspend"):
        us.post(path).json()
        assert latest(tenants, datasource=OURS, kind="change")[0]["path"] == path


def test_parameters_are_recorded_unless_they_may_be_secrets(tenants, us):
    parameters = [{"type": "VARCHAR", "value": "home"}, {"type": "BIGINT", "value": 7}]
    for column, shown in (("page", '["home",7]'), ("password", "******")):
        text = f'SELECT ? AS "{column}", ?'
        query_id = us.post_sql(text, parameters=parameters).headers["X-Druid-Query-Id"]
        [record] = wait_for(lambda query_id=query_id: latest(tenants, id=query_id))
        assert record["parameters"] == shown


def test_a_sample_of_stored_rows_is_recorded_and_can_be_blocked(tenants, us):
    assert us.post(SAMPLER, reindex_spec(OURS, OURS)).json()["numRowsRead"] == 1
    record = latest(tenants, caller="us", kind="query")[0]
    assert (record["type"], record["datasources"], record["outcome"]) == ("sampler", [OURS], "success")
    tenants.root.set_policy("blocks", "closed", {"dataSources": [OURS]})
    assert "rule [closed]" in us.post(SAMPLER, reindex_spec(OURS, OURS)).error(403)


@pytest.mark.parametrize(
    "entry", [{"url": "http://me:a/classified@localhost"}, {"url": "http://localhost", "tokn": "classified"}]
)
def test_a_mistyped_cluster_leaves_no_secret(tenants, entry):
    assert "classified" not in tenants.root.call("PUT", f"{POLICY}/clusters/west", entry).error(400)
    [record, *_] = latest(tenants, outcome="invalid", kind="change")
    assert record["path"].endswith("west") and "classified" not in str(record)
