"""Loads from MinIO."""

import gzip
from urllib.parse import quote

import pytest
from deep_storage import Meddler
from minio import KEY, SECRET, Minio
from remote import Cutter, event_file, failure_of, hadoop_spec, ids_of, loaded_ids

ODD_KEY = "days/d=1/a b+c:é&%.json"
OBJECTS = {
    "days/d=1/part-0.json": event_file(0, 10),
    "days/d=1/part-1.json.gz": gzip.compress(event_file(10, 20)),
    ODD_KEY: event_file(20, 30),
    "days/d=1/_SUCCESS": b"",
    "days/d=2/part-0.json": event_file(30, 40),
    "large": event_file(0, 5000),
}


@pytest.fixture(scope="module")
def minio(keep, tmp_path_factory):
    minio = keep(Minio(tmp_path_factory.mktemp("minio"))).start()
    minio.put("logs")
    for key, content in OBJECTS.items():
        minio.put(f"logs/{quote(key)}", content)
    return minio


@pytest.fixture(scope="module")
def node(start_with):
    return start_with(AWS_ACCESS_KEY_ID="", AWS_REGION="", AWS_DEFAULT_REGION="")


@pytest.mark.parametrize(
    ("fields", "wanted"),
    [
        ({"uris": ["s3://logs/days/d=1/part-1.json.gz", f"s3://logs/{quote(ODD_KEY)}"]}, range(10, 30)),
        ({"objects": [{"bucket": "logs", "path": ODD_KEY}]}, range(20, 30)),
        ({"prefixes": ["s3://logs/days/", "s3://logs/days/d=2"]}, range(40)),
        ({"prefixes": ["s3://logs/days/d=1"], "objectGlob": "**/part-*"}, range(20)),
        ({"type": "static-s3", "uris": ["s3://logs/days/d=2/part-0.json"]}, range(30, 40)),
    ],
    ids=["uris", "objects", "prefixes", "glob", "firehose"],
)
def test_ways_to_name_objects(node, minio, fields, wanted, request):
    assert loaded_ids(node, minio.source(**fields), request.node.callspec.id) == list(wanted)


def test_a_listing_of_several_pages(node, minio):
    minio.put("logs/many/a", event_file(0, 1))
    minio.put("logs/many/m[1-1000]")
    minio.put("logs/many/z", event_file(1, 2))
    assert loaded_ids(node, minio.source(prefixes=["s3://logs/many/"]), "pages") == [0, 1]


def test_a_listing_has_the_keys_that_xml_cannot_hold(node, minio):
    for number, name in enumerate(["\x01/a", "b\x1b + %41"]):
        minio.put(f"logs/control/{quote(name)}", event_file(number, number + 1))
    assert loaded_ids(node, minio.source(prefixes=["s3://logs/control/"]), "control") == [0, 1]


def test_the_region_is_found_in_a_refusal_that_has_no_header_for_it(node, minio, closing):
    def meddle(request):
        status, headers, body = request.forward()
        return status, [header for header in headers if header[0].lower() != "x-amz-bucket-region"], body

    source = minio.source(closing(Meddler(minio.address, meddle)).address, prefixes=["s3://logs/days/d=2"])
    assert loaded_ids(node, source, "region") == list(range(30, 40))


def test_a_read_resumes(node, minio, closing):
    cutter = closing(Cutter(minio.address))
    assert loaded_ids(node, minio.source(cutter.address, uris=["s3://logs/large"]), "cut") == list(
        range(5000)
    )
    assert cutter.cuts >= 3


def test_an_object_that_is_replaced_meanwhile_is_not_spliced(node, minio, closing):
    minio.put("logs/changing", OBJECTS["large"])
    changed = OBJECTS["large"].replace(b"page-1", b"page-2")
    cutter = closing(Cutter(minio.address, on_cut=lambda: minio.put("logs/changing", changed)))
    message = failure_of(node, minio.source(cutter.address, uris=["s3://logs/changing"]))
    assert "[s3://logs/changing]: It changed" in message


def test_a_temporary_key(node, minio):
    key = dict(zip(["accessKeyId", "secretAccessKey", "sessionToken"], minio.temporary_key(), strict=True))
    source = minio.source(uris=["s3://logs/days/d=1/part-0.json"], properties=key)
    assert loaded_ids(node, source, "temporary") == list(range(10))


def test_a_hadoop_task_takes_its_key_from_the_environment(start_with, minio):
    endpoint = f"http://{minio.address}"
    node = start_with(AWS_ENDPOINT_URL_S3=endpoint, AWS_ACCESS_KEY_ID=KEY, AWS_SECRET_ACCESS_KEY=SECRET)
    node.load(hadoop_spec("s3a://logs/days/*/part-0.json,s3n://logs/days/d=1/part-1.json.gz", "hadoop"))
    assert ids_of(node, "hadoop") == [*range(20), *range(30, 40)]
    node.load(hadoop_spec("s3a://logs/days/d=1", "folder"))
    assert ids_of(node, "folder") == list(range(30))


@pytest.mark.parametrize(
    ("fields", "phrase"),
    [
        ({"uris": ["s3://logs/none"]}, "[s3://logs/none]: S3 answered with status 404, NoSuchKey"),
        ({"prefixes": ["s3://none/"]}, "NoSuchBucket"),
        ({"prefixes": ["s3://logs/days"], "objectGlob": "*.json"}, "only ** matches a slash"),
        ({"uris": ["s3://logs/large"], "properties": None}, "no key was sent"),
        (
            {
                "uris": ["s3://logs/large"],
                "properties": {"accessKeyId": KEY, "secretAccessKey": f"{SECRET}!"},
            },
            "SignatureDoesNotMatch",
        ),
    ],
)
def test_a_failure_names_its_cause_and_no_secret(node, minio, fields, phrase):
    assert phrase in failure_of(node, minio.source(**fields), SECRET)
