// Cube's Druid driver, with SQL that Cube itself writes from a data model.
// Cube's newer planner and its Jinja templates are in a binary that npm does not carry.
process.env.CUBEJS_TESSERACT_SQL_PLANNER = "false";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { DruidDriver } = require("@cubejs-backend/druid-driver");
const { prepareCompiler } = require("@cubejs-backend/schema-compiler");

const MODEL = `
cubes:
  - name: edits
    sql_table: edits
    measures:
      - { name: count, type: count }
      - { name: added, sql: added, type: sum }
      - { name: editors, sql: editor, type: count_distinct }
      - { name: british, sql: added, type: avg, filters: [{ sql: "country = 'GB'" }] }
    dimensions:
      - { name: time, sql: __time, type: time }
      - { name: page, sql: page, type: string }
      - { name: country, sql: country, type: string }
      - { name: score, sql: score, type: number }
`;

const driver = new DruidDriver({ url: `http://${process.env.HENGE_ADDRESS}` });
const compilers = prepareCompiler(
  { localPath: () => __dirname, dataSchemaFiles: async () => [{ fileName: "edits.yml", content: MODEL }] },
  { nativeInstance: { newJinjaEngine: () => ({}) } },
);

async function ask(query) {
  await compilers.compiler.compile();
  const Query = DruidDriver.dialectClass();
  const rows = await driver.query(...new Query(compilers, { timezone: "UTC", ...query }).buildSqlAndParams());
  return rows.map((row) => Object.values(row));
}

test("tables and columns", async () => {
  assert.deepEqual(await driver.getTablesQuery("druid"), [
    { TABLE_NAME: "edits" },
    { TABLE_NAME: "numbers" },
  ]);
  const { druid } = await driver.tablesSchema();
  assert.deepEqual(Object.fromEntries(druid.numbers.map(({ name, type }) => [name, type])), {
    __time: "TIMESTAMP",
    n: "BIGINT",
    padded: "VARCHAR",
  });
});

test("a download has types, and no header among its rows", async () => {
  const sql = "SELECT __time, page, added FROM edits WHERE added > ?";
  assert.deepEqual(await driver.downloadQueryResults(sql, ["1000"]), {
    rows: [{ __time: "2024-01-01T00:14:33.000Z", page: "Göbekli Tepe", added: 4000 }],
    types: [
      { name: "__time", type: "timestamp" },
      { name: "page", type: "text" },
      { name: "added", type: "bigint" },
    ],
  });
});

test("measures by a dimension, with a condition on one", async () => {
  const rows = await ask({
    measures: ["edits.count", "edits.editors", "edits.british"],
    dimensions: ["edits.page"],
    filters: [{ member: "edits.added", operator: "lt", values: ["500"] }],
    order: [{ id: "edits.count", desc: true }],
    rowLimit: 2,
  });
  assert.deepEqual(rows, [
    ["Avebury", 5, 4, 34.75],
    ["Carnac", 3, 3, null],
  ]);
});

test("days in a time zone", async () => {
  const rows = await ask({
    measures: ["edits.added"],
    timeDimensions: [
      { dimension: "edits.time", granularity: "day", dateRange: ["2023-12-31", "2024-01-02"] },
    ],
    timezone: "Asia/Kolkata",
  });
  assert.deepEqual(rows, [
    ["2023-12-31T00:00:00.000Z", 210],
    ["2024-01-01T00:00:00.000Z", 4035],
    ["2024-01-02T00:00:00.000Z", 63],
  ]);
});

const buckets = { second: 12, minute: 12, hour: 11, day: 10, week: 6, month: 5, quarter: 3, year: 2 };
for (const [granularity, expected] of Object.entries(buckets)) {
  test(`the granularity ${granularity}`, async () => {
    const rows = await ask({
      measures: ["edits.count"],
      timeDimensions: [{ dimension: "edits.time", granularity }],
    });
    assert.equal(rows.length, expected);
  });
}

const filters = [
  ["edits.country", "equals", ["GB", "IE"], 6],
  ["edits.country", "notEquals", ["GB"], 8],
  ["edits.country", "notSet", undefined, 2],
  ["edits.page", "contains", ["GRANGE"], 2],
  ["edits.page", "startsWith", ["a", "c"], 8],
  ["edits.score", "gte", ["2.5"], 4],
  ["edits.time", "beforeDate", ["2024-01-01"], 2],
];
for (const [member, operator, values, expected] of filters) {
  test(`the filter ${operator}`, async () => {
    assert.deepEqual(await ask({ measures: ["edits.count"], filters: [{ member, operator, values }] }), [
      [expected],
    ]);
  });
}

test("an error has its message", async () => {
  await assert.rejects(driver.query("SELECT pgae FROM edits"), /pgae/);
});
