// The wizard's steps, and its spec.
const assert = require("node:assert/strict");
const { api, cellsOf, eventually, loadRows, pageTest, screenshot, sqlRows } = require("./browser.js");
const {
  button,
  chooseFiles,
  field,
  finishedTask,
  goTo,
  load,
  next,
  onlyNext,
  previewIs,
  queryAndChart,
  set,
  typeSpec,
} = require("./wizard.js");

const SALES =
  "time,city,units,price\n2024-01-13T10:00:00Z,Oslo,3,1.5\n2024-01-14T11:00:00Z,<b>Lima</b>,4,2.25\n";

pageTest("a clean CSV file needs only Next, and can then be queried and charted", async (page, open) => {
  await open("/load");
  await page.getByText("Choose one or more files.").waitFor();
  await screenshot(page, "load-empty");
  await chooseFiles(page, { "sales.csv": SALES });
  await previewIs(
    page,
    SALES.trim()
      .split("\n")
      .map((line) => [line]),
  );
  await onlyNext(page);
  await previewIs(page, [
    ["2024-01-13 10:00:00", "Oslo", "3", "1.5"],
    ["2024-01-14 11:00:00", "<b>Lima</b>", "4", "2.25"],
  ]);
  await load(page);
  assert.deepEqual(await sqlRows("SELECT * FROM sales"), [
    ["2024-01-13T10:00:00.000Z", "Oslo", 3, 1.5],
    ["2024-01-14T11:00:00.000Z", "<b>Lima</b>", 4, 2.25],
  ]);
  await page.getByRole("heading", { level: 1, name: /index_parallel_sales/ }).waitFor();
  await queryAndChart(page, {
    statement: "SELECT city, units * price FROM sales",
    rows: [
      ["Oslo", "4.5"],
      ["<b>Lima</b>", "9"],
    ],
    datasource: "sales",
    total: "2",
  });
});

pageTest("every step changes what is stored", async (page, open) => {
  const rows = [
    "ordered|shipped|city|units|note",
    "2024-01-01T00:00:00Z|13.01.2024 10:05|oslo|3|a",
    "2024-01-01T00:00:00Z|13.01.2024 10:45|oslo|NA|b",
    "2024-01-01T00:00:00Z|13.01.2024 10:55|oslo|4|c",
    "2024-01-01T00:00:00Z|14.02.2024 12:00|lima|5|d",
    "2024-01-01T00:00:00Z|14.02.2024 12:00|test|6|e",
    "2024-01-01T00:00:00Z|soon|lima|7|f",
  ];
  await open("/load");
  await set(page, { "Paste data": true, Data: rows.join("\n") });
  await next(page, "Parse data");
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(":focus").inputValue(), "csv");
  assert.equal(await field(page, "Delimiter").inputValue(), "|");
  await page.getByText("Nulls and lists").click();
  await set(page, { "Cells that stand for null": "NA" });
  await eventually(async () => assert.equal((await cellsOf(page, "Preview"))[1][3], "null"));

  await next(page, "Parse time");
  await set(page, { "Time field": "shipped", "Time format": "dd.MM.yyyy HH:mm", "Time zone": "Europe/Oslo" });
  await eventually(async () => {
    assert.equal(
      (await cellsOf(page, "Preview"))[0].slice(0, 2).join(),
      "2024-01-13 09:05:00,13.01.2024 10:05",
    );
    assert.match((await cellsOf(page, "Rows that fail")).join(), /^left out,.*line 7.*\[soon\]/);
  });
  await screenshot(page, "load-time");

  await next(page, "Transform and filter");
  await set(page, { "Column to compute": "town", Expression: "upper(city)" });
  await page.keyboard.press("Enter");
  await set(page, {
    "Rows to keep": ["selector"],
    Field: "city",
    Value: "test",
    "Leave these rows out instead": true,
  });
  await page.getByText("4 rows from a sample of 5 events, of which 1 failed.").waitFor();
  await screenshot(page, "load-transform");

  await next(page, "Schema and rollup");
  await set(page, { "Roll up": true, "Cut times down to": ["hour"] });
  for (const name of ["shipped", "city", "note"]) {
    await button(page, `Remove the dimension ${name}`).click();
  }
  await button(page, "Sum units").click();
  await previewIs(page, [
    ["2024-01-13 09:00:00", "OSLO", "3", "7"],
    ["2024-02-14 11:00:00", "LIMA", "1", "5"],
  ]);
  await screenshot(page, "load-schema");

  await next(page, "Partition");
  await set(page, { "Time chunks": ["year"], "Cut each chunk": ["range"], "Rows in a segment": "1" });
  await next(page, "Tune");
  await set(page, { "Bad rows allowed": "1" });
  await next(page, "Publish");
  await set(page, { Datasource: "orders #1" });
  await page.reload();
  const { spec } = await load(page);
  assert.equal(spec.tuningConfig.maxParseExceptions, 1);
  assert.deepEqual(await sqlRows('SELECT * FROM "orders #1" ORDER BY __time'), [
    ["2024-01-13T09:00:00.000Z", "OSLO", 3, 7],
    ["2024-02-14T11:00:00.000Z", "LIMA", 1, 5],
  ]);
  const year = ["2024-01-01T00:00:00.000Z", "2025-01-01T00:00:00.000Z"];
  assert.deepEqual(await sqlRows(`SELECT "start", "end" FROM sys.segments WHERE datasource = 'orders #1'`), [
    year,
    year,
  ]);
});

pageTest(
  "a pasted spec of the older kind and the forms stay in step, and unknown keys survive",
  async (page, open) => {
    const parseSpec = {
      format: "csv",
      columns: ["at", "page"],
      timestampSpec: { column: "at" },
      dimensionsSpec: { dimensions: ["page"] },
    };
    const dataSchema = {
      dataSource: "pasted",
      parser: { type: "string", parseSpec },
      granularitySpec: { segmentGranularity: "DAY" },
      mine: [1],
    };
    const ioConfig = { firehose: { type: "inline", data: "2024-01-01,home" }, appendToExisting: "true" };
    await open("/load");
    await typeSpec(page, { type: "index", context: { team: "web" }, spec: { dataSchema, ioConfig } });
    await previewIs(page, [["2024-01-01 00:00:00", "home"]]);
    await goTo(page, "Partition");
    assert.equal(await field(page, "Time chunks").inputValue(), "day");
    await goTo(page, "Parse time");
    assert.equal(await field(page, "Time field").inputValue(), "at");
    await set(page, { "Time zone": "Asia/Tokyo" });
    await goTo(page, "JSON spec");
    await field(page, "Spec").getByText('"Asia/Tokyo"').waitFor();
    await screenshot(page, "load-spec");

    await field(page, "Spec").press("ControlOrMeta+End");
    await page.keyboard.type("x");
    await page.getByText("the forms keep the last spec").waitFor();
    assert.ok(await button(page, "Start the load").isDisabled());
    await page.keyboard.press("Backspace");
    parseSpec.timestampSpec.timeZone = "Asia/Tokyo";
    const posted = await load(page);
    assert.deepEqual([posted.context.team, posted.spec.dataSchema], ["web", dataSchema]);
    assert.deepEqual(await sqlRows("SELECT * FROM pasted"), [["2023-12-31T15:00:00.000Z", "home"]]);
  },
);

pageTest("64-bit ids keep their digits, with a constant time", async (page, open) => {
  await open("/load");
  await chooseFiles(page, { "ids.json": '{"id": 9007199254740993, "user": {"id": -9223372036854775807}}' });
  await next(page, "Parse data");
  await previewIs(page, [["9007199254740993", '{"id":-9223372036854775807}', "-9223372036854775807"]]);
  await next(page, "Parse time");
  await set(page, { "Time comes from": ["constant"], "Time of every row": "2024-05-01" });
  await goTo(page, "Publish");
  await previewIs(page, [["2024-05-01 00:00:00", "-9223372036854775807", "9007199254740993"]]);
  await load(page);
  assert.deepEqual(await sqlRows('SELECT __time, CAST(id AS VARCHAR), CAST("user.id" AS VARCHAR) FROM ids'), [
    ["2024-05-01T00:00:00.000Z", "9007199254740993", "-9223372036854775807"],
  ]);
});

pageTest("input that has changed is read again before it loads", async (page, open) => {
  await open("/load");
  await set(page, { "Paste data": true, Data: "time,a\n2024-01-13,1" });
  await next(page, "Parse data");
  await page.goBack();
  await set(page, { Data: "time,a,b\n2024-01-13,1,2" });
  await goTo(page, "Publish");
  assert.ok(await button(page, "Start the load").isDisabled());
  await goTo(page, "Connect");
  await onlyNext(page);
  await load(page);
  assert.deepEqual(await sqlRows("SELECT a, b FROM events"), [[1, 2]]);
});

pageTest("a datasource that exists is appended to, and replaced only after asking", async (page, open) => {
  await loadRows("stock", [{ time: "2020-01-01", city: 7 }]);
  const prepare = async () => {
    await open("/load");
    await chooseFiles(page, { "stock.csv": SALES });
    await next(page, "Parse data");
    await goTo(page, "Publish");
    await page.getByText("This datasource exists.").waitFor();
  };
  await prepare();
  await page.getByText("This load has text in city, where stock has numbers.").waitFor();
  await load(page);
  assert.deepEqual(await sqlRows("SELECT COUNT(*) FROM stock"), [[3]]);

  await prepare();
  await set(page, { "Rows already there": ["all"] });
  const tasks = (await api("GET", "/druid/indexer/v1/tasks")).length;
  await button(page, "Start the load").click();
  await page.getByText("All rows that stock has at any time will be replaced.").waitFor();
  await screenshot(page, "load-replace");
  await button(page, "Cancel").click();
  assert.equal((await api("GET", "/druid/indexer/v1/tasks")).length, tasks);
  await button(page, "Start the load").click();
  await button(page, "Replace").click();
  await finishedTask(page);
  assert.deepEqual(await sqlRows("SELECT COUNT(*) FROM stock"), [[2]]);
});

pageTest("bad input is named, and a log is read with a format set by hand", async (page, open) => {
  const problem = (text) => page.getByRole("alert").filter({ hasText: text }).waitFor();
  await open("/load");
  await chooseFiles(page, { "none.csv": "" });
  await problem(/none\.csv.*empty/);
  await chooseFiles(page, { "web.log": "2024-01-01T00:00:00Z GET 200\nnoise\n" });
  await problem(/web\.log.*neither JSON/);
  await screenshot(page, "load-refused");
  await button(page, "Set the format by hand").click();
  await set(page, { Format: ["regex"], Pattern: "(\\S+) (\\S+) (\\d+", Columns: "time\nmethod\nstatus" });
  await problem(/pattern/);
  await set(page, { Pattern: "(\\S+) (\\S+) (\\d+)" });
  await eventually(async () =>
    assert.match((await cellsOf(page, "Rows that fail")).join(), /web\.log, line 2.*noise/),
  );
  await next(page, "Parse time");
  await goTo(page, "Publish");
  await set(page, { Datasource: "a/b" });
  await button(page, "Start the load").click();
  await page
    .getByRole("dialog")
    .getByText(/dataSource/)
    .waitFor();
  await button(page, "Close").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await set(page, { Datasource: "web" });
  await page.reload();
  await page.getByText("Choose web.log again.").waitFor();
  await goTo(page, "Connect");
  await chooseFiles(page, { "web.log": "2024-01-01T00:00:00Z GET 200\nnoise\n" });
  await onlyNext(page);
  await load(page);
  assert.deepEqual(await sqlRows("SELECT * FROM web"), [["2024-01-01T00:00:00.000Z", "GET", 200]]);
});
