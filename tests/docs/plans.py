"""How each page's blocks are run. One of `console` or `sh` needs no entry, unless there is more to check."""

import json
import re
import shlex

from treatments import (
    LOAD,
    SERVE,
    Plan,
    PrintedBy,
    Run,
    Skip,
    data_schema,
    parsed,
    post,
    query,
    read_kafka,
    sql,
    submit,
    supervise,
    task,
    with_json,
    write,
)

GRAMMAR = Skip("a grammar")
DRAWING = Skip("a drawing")
INSTALLS = Skip("installs on the machine; tests/packages does the same in a Debian of its own")

INDEXER = "localhost:8888/druid/indexer/v1"
CLICKS = f"{INDEXER}/supervisor/clicks/status"
EVENTS = {"type": "local", "files": ["docs/examples/events.jsonl"]}
COUNT_LOADED = sql("SELECT COUNT(*) FROM loaded")
PUSHED_CLICKS = supervise("push", data_schema("clicks"))
SECRET = "0123456789abcdef0123456789abcdef"
KAFKA = {"localhost:9092": "'$kafka'"}
MAKE_AVRO = """python -c '
import fastavro
user = {"type": "record", "name": "user", "fields": [{"name": "city", "type": "string"}]}
fields = [{"name": "time", "type": "long"}, {"name": "user", "type": user}]
rows = [{"time": 1704067200000, "user": {"city": "Lyon"}}]
with open("visits.avro", "wb") as file:
    fastavro.writer(file, {"type": "record", "name": "visit", "fields": fields}, rows)'"""


def statement(gives, flags="", **options):
    script = f"henge sql --format raw-csv {flags} --file statement.sql | tail -n +2"
    return Run(lambda text: write("statement.sql", text) + script, gives=gives, **options)


def format_of(data, columns, gives, **schema):
    then = sql(f"SELECT {columns} FROM loaded")
    return with_json(lambda part: submit(task(data, part, **schema)), then=then, gives=gives)


def each_format(text):
    samples = ["time,page\n2024-01-01,a", "2024-01-02|b|x,y"]
    specs = [
        task(data, parsed(line), datasource="cells")
        for data, line in zip(samples, text.splitlines(), strict=True)
    ]
    return "".join(map(submit, specs))


def with_parser(part):
    io_config = {"inputSource": {"type": "inline", "data": "2024-01-01 home"}}
    return submit(
        {"type": "index", "spec": {"dataSchema": {"dataSource": "parsed"} | part, "ioConfig": io_config}}
    )


def in_repl(first=""):
    return lambda text: "henge repl <<<" + shlex.quote(first + "\n".join(re.findall("henge> (.*)", text)))


def served_with(flags=""):
    return lambda text: write("henge.toml", text) + f"serve toml 127.0.0.3:8888 --config henge.toml {flags}"


def java(text):
    main = f"""import java.sql.*; import java.util.*;
        class Main {{ public static void main(String[] arguments) throws Exception {{
          {text}
          var rows = connection.createStatement().executeQuery("SELECT COUNT(*) FROM events");
          rows.next();
          System.out.println(rows.getLong(1));
        }} }}"""
    return (
        write("Main.java", main)
        + "java -XX:TieredStopAtLevel=1 -cp 'build/clients/jars/avatica-newest/*' Main.java"
    )


def python(text):
    check = "import sqlalchemy; print(rows[0][0], *sqlalchemy.inspect(engine).get_table_names('druid'))"
    return write("main.py", text + check) + "python -W ignore main.py"


def plywood(text):
    program = f"""const {{ $, External }} = require("plywood");
        const {{ druidRequesterFactory }} = require("plywood-druid-requester");
        {text}
        const year = {{ start: new Date("2024-01-01"), end: new Date("2025-01-01") }};
        $("events").filter($("__time").overlap(year)).count().compute({{ events }}).then(console.log);"""
    return write("main.js", program) + "NODE_PATH=build/clients/node/node_modules node main.js"


def tranquility_config(**properties):
    spec = {"dataSchema": {"dataSource": "clicks", "parser": {"parseSpec": {"format": "json"}}}}
    spec["dataSchema"]["parser"]["parseSpec"] |= {"timestampSpec": {"column": "time"}, "dimensionsSpec": {}}
    clicks = {"spec": spec, "properties": {"topicPattern": "clicks"}}
    return write("server.json", json.dumps({"dataSources": {"clicks": clicks}, "properties": properties}))


def sampled(spec, part):
    return post("/druid/indexer/v1/sampler", spec).strip() + f" | jq -r '{part}'"


def reported(part):
    return f"curl {INDEXER}/task/bad/reports | jq -r '.. | .unparseableEvents? // empty | {part}'"


PLANS = {
    "README": Plan(
        {
            "scripts/demo": Skip(
                "builds and tests; scripts/clean-room and tests/cluster/test_scripts.py run these"
            ),
            "henge serve": Run(
                gives='... {"page":"cart","bytes":3072} {"page":"home","bytes":768} [{"EXPR$0":4}]'
            ),
        },
        setup="",
    ),
    "aggregators": Plan(
        {"aggregations": with_json(lambda part: query(**part), gives="...,10,4,10,2.5,950.0")}
    ),
    "architecture": Plan({"flowchart": DRAWING, "planner/": DRAWING}),
    "avro-and-javascript": Plan(
        {
            "avro_ocf": with_json(
                lambda part: submit(task({"type": "local", "files": ["visits.avro"]}, part["inputFormat"])),
                before=MAKE_AVRO,
                then=sql("SELECT city FROM loaded"),
                gives="Lyon",
            ),
            "parseSpec": with_json(with_parser, then=sql("SELECT page FROM parsed"), gives="home"),
        }
    ),
    "backup": Plan(
        {
            "henge export": Run(
                then=sql("SELECT COUNT(*) FROM events").replace("--", "--url new:8888 --"), gives="10"
            ),
            "/reset": Run(before=PUSHED_CLICKS),
        },
        setup=f"{SERVE} --http-hosts old; {LOAD}; serve new 127.0.0.2:8888 --http-hosts new",
    ),
    "testing": Plan({"scripts/simulate": Skip("takes minutes")}),
    "benchmark": Plan({"scripts/bench": Skip("takes from minutes to hours")}),
    "clients": Plan(
        {
            "DriverManager": Run(java, gives="...10"),
            "PyDruid": Run(python, gives="10 events"),
            "druidRequesterFactory": Run(plywood, gives="10"),
        }
    ),
    "command-line": Plan(
        {
            "report.sql": Run(
                before=write("report.sql", "SELECT COUNT(*) AS n FROM events"),
                then="cat report.csv",
                gives="n 10",
            ),
            "top-pages.json": Run(
                before=write("top-pages.json", '{"queryType": "dataSourceMetadata", "dataSource": "events"}'),
                gives='..."minTime":"2024-01-01T09:05:00.000Z"...',
            ),
            "--ca-cert": Run(
                before=f"certify db; echo {SECRET} >.henge-token\n"
                "serve db https://127.0.0.2:8888 --https-cert db.crt --https-key db.key "
                "--admin-token-file .henge-token",
                gives='{"EXPR$0":1}',
            ),
        }
    ),
    "compaction": Plan({'"compact"': Run(then=sql("SELECT COUNT(*) FROM sys.segments"), gives="1")}),
    "deep-storage": Plan(
        {"s3-endpoint": Run(served_with(), then="ls objects/events/henge", gives="...storage-id")},
        setup="start_s3 events",
        stand_ins={"https://minio.example.com": "http://minio", "...": "long-secret"},
    ),
    "deployment": Plan(
        {
            "openssl": Run(then="openssl verify -CAfile ca.crt node.crt", gives="node.crt: OK"),
            "dataDir": Skip("configures three machines"),
        },
        setup="",
    ),
    "expressions": Plan({"groupBy": with_json(lambda whole: query(**whole), gives="...,22,2 ...,23,2")}),
    "filters": Plan(
        {
            "matchValue": with_json(
                lambda part: query(filter=part, aggregations=[{"type": "count", "name": "n"}]), gives="...,4"
            )
        }
    ),
    "formats": Plan(
        {
            "flattenSpec": format_of(
                '{"time": "2024-01-01", "user": {"address": {"city": "Lyon"}},'
                '"items": [{"price": 1}, {"price": 2}], "tags": [{"key": "env", "value": "test"}]}',
                "city, total, env",
                "Lyon,3.0,test",
            ),
            "findColumnsFromHeader": Run(
                each_format, then=sql("SELECT page, MV_LENGTH(tags) FROM cells"), gives="a, b,2"
            ),
            '"regex"': format_of("web-1 [2024-01-01T10:00:00Z] 200", "host, status", "web-1,200"),
            "valueFormat": with_json(
                lambda part: read_kafka("views", inputFormat=part),
                before="""start_kafka views 1 '{"time": "2024-01-01"}'""",
                then=sql('SELECT "kafka.topic", "kafka.offset" FROM views') + " || true",
                gives="views,0",
            ),
        }
    ),
    "ingestion": Plan(
        {"first-load": Run(then=sql("SELECT page, status, hits, bytes FROM requests"), gives="/,200,1,512")}
    ),
    "install": Plan(
        {
            "scripts/package": INSTALLS,
            "cmake --install": INSTALLS,
            "systemd-sysusers": INSTALLS,
            "[Service]": Skip("needs systemd"),
            "scripts/clean-room": Skip("needs root, the network and a whole build"),
        }
    ),
    "kafka": Plan(
        {
            '"useEarliestOffset"': Run(before="start_kafka clicks 1"),
            "kafka-consumer-groups.sh": Skip("needs Apache Kafka's own scripts"),
        },
        stand_ins=KAFKA,
    ),
    "kafka-security": Plan(
        {
            # No broker speaks SASL here. tests/clients/test_kafka_security.py has one that does.
            "SASL_SSL": with_json(
                lambda part: read_kafka("clicks", **part),
                then=f"curl {CLICKS} | jq -r .payload.detailedState",
                gives="UNABLE_TO_CONNECT_TO_STREAM",
            )
        },
        setup="certify\n"
        "keytool -importcert -noprompt -file ca.crt -storetype jks -keystore store -storepass secret\n"
        "export TRUSTSTORE_PASSWORD=secret KAFKA_JAAS_CONFIG='org.apache.kafka.common.security.scram."
        f"""ScramLoginModule required username="a" password="b";'; {SERVE}""",
        stand_ins={"/etc/kafka/truststore.jks": "store"},
    ),
    "load": Plan({"--print-spec": Run(then=sql("SELECT SUM(units) FROM sales"), gives="16")}),
    "lookups": Plan({"countries": Run(then=sql("SELECT LOOKUP('DE', 'countries')"), gives="Germany")}),
    "monitoring": Plan(
        {
            "/audit": Run(gives='..."records":[]}'),
            "east_metrics WHERE": Run(
                lambda text: write("statement.sql", text),
                then="henge sql --url 127.0.0.2:8888 --token-file token --file statement.sql || true",
                gives='{"node":"...","EXPR$1":...}',
            ),
        },
        setup=f"TOKEN={SECRET}; echo $TOKEN >token; {SERVE} --admin-token-file token\n"
        "serve west 127.0.0.2:8888 --admin-token-file token",
        stand_ins={"https://west.example.com": "http://127.0.0.2", "henge_…": SECRET, "PT10S": "PT1S"},
    ),
    "placement": Plan(
        {"decommissioningNodes": Run(gives='..."currSize":...')}, stand_ins={"10.0.0.7": "127.0.0.1"}
    ),
    "push": Plan(
        {
            "Idempotency-Key": Run(lambda text: f"{{ {text} }} >answers"),
            '"received"': PrintedBy("jq -c 'select(.result)' answers"),
            "Flushed": PrintedBy(
                "grep -o 'Flushed.*receivedCount=2.*' node.log || true",
                before=supervise("push", data_schema("clicks"), tuningConfig={"logCountsPeriod": "PT1S"})
                + f"""eventually answers {CLICKS} '.payload.state == "RUNNING"'\n"""
                + post("/v1/post/clicks", [{"time": "2024-01-01"}, {"time": "soon"}]),
            ),
        }
    ),
    "queries": Plan({"topN": Run(gives='...{"page":"/shop","views":2},{"page":"/","views":1}...')}),
    "query-control": Plan(
        {
            '"burst"': with_json(lambda rule: post("/henge/v1/policy/limits/teams", rule, "PUT")),
            '"pool"': with_json(lambda rule: post("/henge/v1/policy/routes/dashboards", rule, "PUT")),
            "clusters/west": Run(
                before=f"echo {SECRET} >token; serve west 127.0.0.2:8888 --admin-token-file token\n"
                "henge load docs/examples/events.jsonl -d west_events "
                "--url 127.0.0.2:8888 --token-file token",
                then=sql("SELECT COUNT(*) FROM west_events"),
                gives="10",
            ),
        },
        stand_ins={"https://west.example": "http://127.0.0.2", "…": SECRET},
    ),
    "rejects": Plan(
        setup=f"""{SERVE}; start_kafka pageviews 1 '{{"time": "2024-01-01", "page": "a"}}'{{,}} soon\n"""
        + read_kafka("pageviews", lateMessageRejectionPeriod="P1D")
        + "eventually answers localhost:8888/henge/v1/supervisors/pageviews/rejects '.counts.unparseable>0'"
    ),
    "repl": Plan(
        {
            "FindSegments": Run(in_repl(), gives="...3072...visits_2024-02-28..."),
            "--tls-cert": Run(
                before="certify me; tls=(--tls-cert me.crt --tls-key me.key --tls-ca ca.crt)\n"
                """printf '%s = "%s"\\n' tls-cert me.crt tls-key me.key tls-ca ca.crt >henge.toml\n"""
                'serve secure 127.0.0.5:8888 --listen 127.0.0.5:9000 "${tls[@]}"'
            ),
            "GetProgress": Run(
                in_repl(
                    f"submit {json.dumps({'type': 'push', 'spec': {'dataSchema': data_schema('clicks')}})}\n"
                    f"submit {json.dumps(task(EVENTS) | {'id': 'nightly'})}\n"
                    'wait until (supervisor clicks).state == "RUNNING"\n'
                ),
                gives="...rowsInMemory...nightly...",
            ),
            "nightly.henge": Run(before=write("nightly.henge", "print $day"), gives="2024-03-04..."),
        },
        setup=f"{SERVE} --listen 127.0.0.1:9000",
        stand_ins={"10.0.0.": "127.0.0.", "/etc/henge/": ""},
    ),
    "retention": Plan(
        {
            "markUnused": DRAWING,
            '"kill"': with_json(
                submit,
                before="curl -X DELETE localhost:8888/druid/coordinator/v1/datasources/events",
                then="curl localhost:8888/druid/coordinator/v1/metadata/datasources?includeUnused",
                gives="[]",
            ),
        }
    ),
    "running": Plan(
        {
            "data-dir =": Run(served_with()),
            "--join": Run(
                then=f"await_ready localhost:8888; await_ready localhost:8889; {LOAD}",
                gives="...Loaded 10 rows...",
            ),
        },
        setup="",
    ),
    "sampler": Plan(
        {
            "proposal.json": Run(then=sql("SELECT SUM(units) FROM sales"), gives="8"),
            '"alternatives"': PrintedBy(
                post(
                    "/henge/v1/propose", {"inputSource": {"type": "inline", "data": "day,n\n01/02/2024,1"}}
                ).strip()
                + " | jq '.ambiguities[0]'"
            ),
            "numRowsRead": PrintedBy(
                sampled(
                    task("time,page\n2024-01-01,a\nsoon,b", {"type": "csv", "findColumnsFromHeader": True}),
                    ".",
                )
            ),
        }
    ),
    "schema": Plan(
        {
            "The timestamp field": PrintedBy(
                sampled(task('{"at": "01/02/2024"}', timestampSpec={"column": "at"}), ".data[0].error")
                + " | grep -o 'The timestamp.*'"
            ),
            "transformSpec": with_json(
                lambda part: submit(
                    task(
                        '{"time": "2024-01-01", "code": "DE", "bits": 80}'
                        '{"time": "2024-01-01", "code": "XX"}',
                        dimensionsSpec={"dimensions": ["country", "bytes"]},
                        **part,
                    )
                ),
                before=post(
                    "/druid/coordinator/v1/lookups/config/__default/countries",
                    {"version": "1", "lookupExtractorFactory": {"type": "map", "map": {"de": "Germany"}}},
                ),
                then=sql("SELECT country, bytes FROM loaded"),
                gives="Germany,10",
            ),
            "revenue": with_json(
                lambda part: submit(
                    task('{"time": "2024-01-01", "price": 2.5, "units": 2, "userId": 7, "millis": 9}', **part)
                ),
                then=sql(
                    "SELECT SUM(revenue), COUNT(DISTINCT users), APPROX_QUANTILE_DS(latency, 0.5) FROM loaded"
                ),
                gives="5.0,1,9.0",
            ),
            '"druid"': with_json(
                lambda part: submit({"type": "index", "spec": part}),
                before=submit(
                    task(
                        EVENTS,
                        datasource="requests",
                        metricsSpec=[
                            {"type": "count", "name": "hits"},
                            {"type": "thetaSketch", "name": "users", "fieldName": "userId"},
                        ],
                    )
                )
                + "settle",
                then=sql("SELECT COUNT(*), SUM(hits), COUNT(DISTINCT users) FROM requests"),
                gives="5,10,4",
            ),
        }
    ),
    "security": Plan(
        {
            "tokens/web": Run(gives='{"name":"web","token":"henge_..."}'),
        }
    ),
    "segment-format": Plan({"trailer": DRAWING, "ColumnLayout": GRAMMAR}),
    "sources": Plan(
        {
            "monday.csv": Run(
                before=write(
                    "spec.json",
                    json.dumps(task("", {"type": "csv", "findColumnsFromHeader": True}, datasource="days")),
                )
                + "cp docs/examples/visits.csv monday.csv; gzip <monday.csv >tuesday.csv.gz",
                then=sql("SELECT COUNT(DISTINCT bytes) FROM days"),
                gives="4",
            ),
            "httpAuthenticationUsername": with_json(
                lambda source: submit(task(source)),
                before="python -m http.server --bind 127.0.0.1 8000 >web.log 2>&1 &\n"
                "eventually curl localhost:8000",
                then=COUNT_LOADED,
                gives="10",
            ),
            "objectGlob": with_json(
                lambda source: submit(task(source, datasource="objects")),
                before="start_s3 logs; s3_put logs/2024/01/events.json.gz --data-binary @events.json.gz",
                then=sql("SELECT COUNT(*) FROM objects"),
                gives="10",
            ),
            "nameNodes": Skip("needs Hadoop; tests/clients/test_hdfs.py reads such sources"),
        },
        setup="gzip <docs/examples/events.jsonl >events.json.gz\n"
        f"WEB_PASSWORD=secret AWS_ACCESS_KEY_ID=henge AWS_SECRET_ACCESS_KEY=long-secret {SERVE}",
        stand_ins={"https://example.com": "http://localhost:8000"},
    ),
    "sql": Plan(
        {
            "FROM events": statement("2024-01-01T09:00:00.000Z,NZ,2 2024-01-01T09:00:00.000Z,DE,1"),
            "GROUPING SETS": GRAMMAR,
            "UNBOUNDED": GRAMMAR,
        }
    ),
    "sql-api": Plan(
        {
            "resultFormat": Run(
                gives='[{"page":"/","EXPR$1":4},...] page / /docs/start /docs/start / /admin/users'
            )
        }
    ),
    "sql-functions": Plan({"FROM events": statement("2023-12-31T11:00:00.000Z,2,33.0")}),
    "sql-ingestion": Plan(
        {
            "REPLACE INTO visits": Run(then=sql("SELECT SUM(bytes) FROM visits"), gives="3840"),
            "[EXPLAIN PLAN FOR]": GRAMMAR,
            "localfiles": statement("8", then=sql("SELECT SUM(units) FROM sales")),
            "finalizeAggregations": statement(
                "10,4", then=sql("SELECT SUM(visits), COUNT(DISTINCT users) FROM hourly")
            ),
        }
    ),
    "supervisors": Plan(
        {
            "resetOffsets": Run(
                then=f"curl {CLICKS} | jq .payload.publishedOffsets",
                gives='{"0":100,"1":0,"2":650}',
            )
        },
        setup=f"{SERVE}; start_kafka clicks 3\n" + read_kafka("clicks"),
    ),
    "tasks": Plan(
        {
            "spec.json": Run(
                before=write("spec.json", json.dumps(task(EVENTS))), then=COUNT_LOADED, gives="10"
            ),
            "teatime": PrintedBy(
                reported(".buildSegments[0]"),
                before=write("rows.json", '{"time": "2024-01-01"}\n{"time": "teatime"}')
                + submit(task({"type": "local", "files": ["rows.json"]}) | {"id": "bad"})
                + "settle",
            ),
        },
        stand_ins={"/data/": "..."},
    ),
    "tranquility": Plan(
        {
            "--tranquility": Run(
                lambda text: f"{text.strip()} &\nawait_ready localhost:8200",
                before=tranquility_config(),
                then="curl localhost:8200/druid/indexer/v1/supervisor",
                gives='["clicks"]',
            ),
            "kafka.bootstrap.servers": with_json(
                lambda line: (
                    tranquility_config(**line) + "serve second 127.0.0.2:8200 --tranquility server.json"
                ),
                then="curl 127.0.0.2:8200/druid/indexer/v1/supervisor",
                gives='["clicks","clicks_kafka"]',
            ),
            "class HengePusher": Skip(
                "tests/clients/test_tranquility_kafka.py takes it from the page and runs it"
            ),
            "sinkTo": Skip("needs Flink"),
        },
        setup="",
    ),
    "tutorial": Plan({"tail -f": Run(then="cat henge-data/broker", gives="127.0.0.1:...")}, setup=""),
}

# What is not run on any page.
SKIPPED_LANGUAGES = {"cpp": Skip("a piece of Henge's source, which only a whole build can check")}
