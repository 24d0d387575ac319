// Plywood turns an expression into native queries. Its own engine, over the same rows, gives the right answer.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { $, ply, r, Dataset, External, DruidExternal } = require("plywood");
const { druidRequesterFactory } = require("plywood-druid-requester");

const requester = druidRequesterFactory({ host: process.env.HENGE_ADDRESS });
const edits = External.fromJS(
  {
    engine: "druid",
    source: "edits",
    timeAttribute: "__time",
    allowEternity: true,
    allowSelectQueries: true,
  },
  requester,
);

const rows = fs
  .readFileSync(path.join(__dirname, "..", "edits.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .map(({ time, tags, ...fields }) => ({ __time: new Date(time), ...fields }));

async function compute(expression, source) {
  const answer = await expression.compute({ edits: source });
  return JSON.parse(JSON.stringify(answer, (key, value) => (key === "attributes" ? undefined : value)));
}

function agrees(name, expression) {
  test(name, async () => {
    const expected = await compute(expression, Dataset.fromJS(rows).hide());
    assert.ok(expected.data.length > 0);
    assert.deepEqual(await compute(expression, await edits.introspect()), expected);
  });
}

const count = $("edits").count();
const added = $("edits").sum("$added");
const splitBy = (key) => $("edits").split(key, "key").apply("rows", count).apply("added", added);
const within = (condition) => ply().apply("edits", $("edits").filter(condition)).apply("added", added);

test("the version and the datasources", async () => {
  assert.match(await DruidExternal.getVersion(requester), /^35\.0\.0/);
  assert.deepEqual(await DruidExternal.getSourceList(requester), ["edits", "numbers"]);
});

test("introspection", async () => {
  const { attributes } = (await edits.introspect({ depth: "deep" })).toJS();
  assert.deepEqual(Object.fromEntries(attributes.map(({ name, type }) => [name, type])), {
    __time: "TIME",
    page: "STRING",
    country: "STRING",
    tags: "SET/STRING",
    editor: "STRING",
    added: "NUMBER",
    score: "NUMBER",
  });
  assert.deepEqual([attributes[0].range.start, attributes[0].range.end], [rows[0].__time, rows[11].__time]);
});

test("a split on a multi-value column", async () => {
  const { data } = await compute(
    splitBy("$tags").sort("$added", "descending").limit(2),
    await edits.introspect(),
  );
  assert.deepEqual(data, [
    { key: "dig", rows: 3, added: 4201 },
    { key: "history", rows: 4, added: 4054 },
  ]);
});

agrees(
  "totals",
  ply()
    .apply("rows", count)
    .apply("mean", $("edits").average("$added"))
    .apply("most", $("edits").max("$score"))
    .apply("editors", $("edits").countDistinct("$editor"))
    .apply("british", $("edits").filter('$country == "GB"').sum("$added * 2 + 1"))
    .apply("root", added.absolute().power(0.5)),
);

agrees(
  "a split within a split, as Turnilo makes",
  ply()
    .apply("edits", $("edits").filter($("__time").overlap(new Date("2024-01-01"), new Date("2024-03-01"))))
    .apply("added", added)
    .apply(
      "pages",
      splitBy("$page")
        .sort("$added", "descending")
        .limit(3)
        .apply("days", splitBy($("__time").timeBucket("P1D", "Etc/UTC")).sort("$key", "ascending")),
    ),
);

agrees(
  "a split by two keys with a condition on its totals",
  $("edits")
    .split({ page: "$page", editor: "$editor" })
    .apply("added", added)
    .filter("$added > 50")
    .sort("$added", "descending")
    .limit(5),
);

agrees(
  "a split of a split",
  splitBy("$page")
    .split("$rows", "size", "pages")
    .apply("added", "$pages.sum($added)")
    .sort("$size", "ascending"),
);

agrees(
  "rows",
  $("edits").filter("$added > 100").select("__time", "page", "added").sort("$__time", "descending").limit(3),
);

const keys = {
  "weeks in a zone": $("__time").timeBucket("P1W", "Asia/Kolkata"),
  "shifted months": $("__time").timeShift("P1D", 2, "Etc/UTC").timeFloor("P1M", "Etc/UTC"),
  "hours of the day": $("__time").timePart("HOUR_OF_DAY", "America/New_York"),
  "buckets of numbers": $("added").numberBucket(100),
  "a part of a text": $("page").substr(1, 2).concat(r("-")).concat("$editor"),
  "a match": $("page").extract("([aeo]r)").fallback("none"),
  "a length": $("page").length(),
  "a changed case": $("editor").transformCase("upperCase"),
  "a fallback": $("country").fallback("unknown"),
  "a condition": $("page").is("Avebury"),
};
for (const [name, key] of Object.entries(keys)) {
  agrees(`a split by ${name}`, splitBy(key).sort("$added", "descending"));
  agrees(`the top two by ${name}`, splitBy(key).sort("$added", "descending").limit(2));
}

const conditions = {
  "a set": $("country").is(["GB", "IE"]),
  null: $("country").is(null),
  "a range": $("added").overlap(10, 200),
  "a negation": $("page").isnt("Avebury").and($("editor").isnt("bo")),
  "text in any case": $("page").contains("GRANGE", "ignoreCase"),
  "a regular expression": $("page").match("^[AC].*c$"),
  "a position": $("page").indexOf("e").is(2),
  "a computed number": $("added").divide(10).greaterThan(8),
};
for (const [name, condition] of Object.entries(conditions)) {
  agrees(`a filter by ${name}`, within(condition));
}
