// The Query view. The first test loads the data, and the last turns access control on.
const assert = require("node:assert/strict");
const { readFile } = require("node:fs/promises");
const { api, cellsOf, eventually, loadRows, pageTest, screenshot, sqlRows } = require("./browser.js");

const PAIRS = "FROM numbers a, numbers b";
const linkTo = (text) => `/query?text=${encodeURIComponent(text)}`;
const editorOf = (page) => page.getByRole("textbox", { name: "Statement" });
const button = (page, name) => page.getByRole("button", { name, exact: true });
const shows = (page, rows) => eventually(async () => assert.deepEqual(await cellsOf(page, "Rows"), rows));
const holds = (page, text) => eventually(async () => assert.equal(await editorOf(page).innerText(), text));

async function write(page, text) {
  await editorOf(page).press("Control+a");
  await page.keyboard.insertText(typeof text === "string" ? text : JSON.stringify(text));
}

async function run(page, text) {
  await write(page, text);
  await page.keyboard.press("Control+Enter");
}

async function downloaded(page, format) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    button(page, `Download ${format}`).click(),
  ]);
  return { name: file.suggestedFilename(), text: await readFile(await file.path(), "utf8") };
}

pageTest("a link waits to be run, and a result is a table or a chart", async (page, open) => {
  await loadRows("shop visits", [
    { time: "2024-01-01", city: "Zürich", "unit price": 3, from: "ad", pi: 1, timestamp: 7 },
    { time: "2024-01-02", city: "<b>Oslo</b>", "unit price": -4, from: "ad" },
  ]);
  await loadRows(
    "numbers",
    Array.from({ length: 3000 }, (_, n) => ({ time: "2024-01-01", n })),
  );
  const sent = [];
  page.on("request", (request) => request.postData()?.includes("shop visits") && sent.push(request));
  const first = `SELECT city, "unit price" FROM "shop visits"`;
  await open(linkTo(first));
  await page.getByRole("region", { name: "Schema" }).getByText("shop visits").waitFor();
  await page.getByText("Nothing has run yet").waitFor();
  assert.equal(sent.length, 0);
  await button(page, "Run").click();
  await shows(page, [
    ["Zürich", "3"],
    ["<b>Oslo</b>", "-4"],
  ]);
  await page.getByText(/^2 rows in [\d.]+ m?s$/).waitFor();
  await button(page, "Chart").click();
  assert.match(await page.getByRole("figure").innerText(), /Zürich\s+3\s+<b>Oslo<\/b>\s+-4/);

  const second = `SELECT __time, "from", "unit price" FROM "shop visits"`;
  await run(page, second);
  await page.getByRole("figure").locator("canvas").waitFor();
  await page.getByRole("figure").getByText("ad", { exact: true }).waitFor();
  await screenshot(page, "query-chart");
  await page.reload();
  await holds(page, second);
  await page.goBack();
  await holds(page, first);
  await page.getByRole("region", { name: "History" }).getByRole("button", { name: "__time" }).click();
  await page.reload();
  await holds(page, second);
  await button(page, "Explain").click();
  await page.getByRole("region", { name: "Plan" }).getByText('"scan"').waitFor();
});

pageTest("names are completed and inserted, with the quotes that they need", async (page, open) => {
  await open("/query");
  await page.getByText("shop visits").click();
  await button(page, "Select its first rows").click();
  await holds(page, 'SELECT *\nFROM "shop visits"\nLIMIT 100');
  await write(page, "SELECT ");
  await button(page, "from varchar").click();
  await holds(page, 'SELECT "from"');
  for (const [before, typed, option, after] of [
    ["SELECT * FROM ", "sho", "shop visits", 'SELECT * FROM "shop visits"'],
    ["SELECT * FROM sys", ".seg", "segments", "SELECT * FROM sys.segments"],
    ["SELECT ", '"unit p', "unit price", 'SELECT "unit price"'],
    ["SELECT ", "pi", "pi", 'SELECT "pi"'],
    ["SELECT ", "time_fl", "TIME_FLOOR", "SELECT TIME_FLOOR"],
    ['{"dataSource": ', '"sho', "shop visits", '{"dataSource": "shop visits"'],
  ]) {
    await write(page, before);
    await page.keyboard.type(typed);
    await page
      .getByRole("listbox")
      .getByRole("option", { name: new RegExp(`^${option}`) })
      .click();
    await holds(page, after);
  }
  // A list takes no key in the moment after it opens.
  await eventually(async () => {
    await write(page, "SELECT * FROM ");
    await page.keyboard.type("numb");
    await page
      .getByRole("listbox")
      .getByRole("option", { name: /^numbers/ })
      .hover();
    await page.keyboard.press("Tab");
    assert.equal(await editorOf(page).innerText(), "SELECT * FROM numbers");
  });
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.getByText("3,000 rows in").waitFor();
  assert.equal(await page.locator(":focus").innerText(), "Run");
});

pageTest("an error is marked where it is", async (page, open) => {
  const marks = async (word, place) => {
    await page.getByRole("alert").getByText(place).waitFor();
    assert.deepEqual(await page.locator(".cm-lintRange-error").allInnerTexts(), [word]);
  };
  await open("/query");
  await run(page, "SELECT 1,\n'é😀😀', nope FROM numbers");
  await marks("nope", "Line 2, column 8: Column 'nope' not found");
  await screenshot(page, "query-error");
  await write(page, "not this\nnor this\nSET timeout = 60000; SELECT '😀', wrong FROM numbers");
  assert.equal(await page.locator(".cm-lintRange-error").count(), 0);
  await page.keyboard.press("Shift+Home");
  await button(page, "Explain").click();
  await marks("wrong", "Line 3, column 34:");
  await run(page, '{"a": "😀",\n "b" oops}');
  await marks("oops", "Line 2, column 6:");
});

pageTest("native queries of every type give rows", async (page, open) => {
  const [day, next] = ["2024-01-01T00:00:00.000Z", "2024-01-02T00:00:00.000Z"];
  const aggregations = [{ type: "count", name: "n" }];
  const grouping = { queryType: "groupBy", dimensions: ["from"], aggregations };
  await open("/query");
  for (const [query, rows] of [
    [
      { queryType: "timeseries", granularity: "day", aggregations },
      [
        [day, "1"],
        [next, "1"],
      ],
    ],
    [{ queryType: "topN", dimension: "from", metric: "n", threshold: 5, aggregations }, [[day, "ad", "2"]]],
    [{ ...grouping, context: { resultAsArray: true } }, [["ad", "2"]]],
    [grouping, [[day, "ad", "2"]]],
    [
      { ...grouping, granularity: "day", context: { resultAsArray: true } },
      [
        [day, "ad", "1"],
        [next, "ad", "1"],
      ],
    ],
    [{ queryType: "scan", columns: ["__time", "city"], limit: 1 }, [[day, "Zürich"]]],
    [{ queryType: "scan", columns: ["unit price"], resultFormat: "compactedList" }, [["3"], ["-4"]]],
    [{ queryType: "search", query: { type: "contains", value: "rich" } }, [[day, "city", "Zürich", "1"]]],
    [{ queryType: "scan", columns: ["timestamp"], limit: 1 }, [["7"]]],
    [{ queryType: "timeBoundary" }, [[day, day, next]]],
    [{ queryType: "dataSourceMetadata" }, [[next, next]]],
  ]) {
    await run(page, { dataSource: "shop visits", intervals: "2024-01-01/P2D", ...query });
    await shows(page, rows);
  }
  await run(page, { queryType: "segmentMetadata", dataSource: "numbers" });
  await eventually(async () => {
    const rows = await cellsOf(page, "Rows");
    assert.deepEqual(
      rows.map((row) => row.slice(0, 2)),
      [
        ["__time", "LONG"],
        ["n", "LONG"],
      ],
    );
  });
});

pageTest("downloads hold no formulas, and keep digits and letters", async (page, open) => {
  await open("/query");
  await run(
    page,
    `SELECT '=1+1' AS "@a", -5 AS n, 9007199254740993 AS n, '-2+3' AS b, 'é"]\\,' AS c, '' AS d, NULL AS e`,
  );
  await shows(page, [["=1+1", "-5", "9007199254740993", "-2+3", 'é"]\\,', "empty", "null"]]);
  const lines = [
    ["'@a", "n", "n", "b", "c", "d", "e"],
    ["'=1+1", "-5", "9007199254740993", "'-2+3", '"é""]\\,"', '""', ""],
  ];
  for (const [format, delimiter] of [
    ["CSV", ","],
    ["TSV", "\t"],
  ]) {
    const text = `\uFEFF${lines.map((line) => `${line.join(delimiter)}\r\n`).join("")}`;
    assert.deepEqual(await downloaded(page, format), { name: `query.${format.toLowerCase()}`, text });
  }
  assert.equal(
    (await downloaded(page, "JSON lines")).text,
    '{"@a":"=1+1","n":-5,"n_2":9007199254740993,"b":"-2+3","c":"é\\"]\\\\,","d":"","e":null}\n',
  );
});

pageTest("millions of rows are cut and say so, and a broken answer is an error", async (page, open) => {
  await open("/query");
  await run(page, `SELECT a.n, b.n ${PAIRS}`);
  await page.getByText("have only its first 10,000 rows").waitFor();
  await screenshot(page, "query-cut");
  const { name, text } = await downloaded(page, "CSV");
  assert.deepEqual([name, text.trim().split("\n").length], ["query-first-10000-rows.csv", 10_001]);
  await page.getByLabel("Row limit").selectOption("1,000");
  for (const [query, status] of [
    [`SET sqlOuterLimit = 9000000; SELECT a.n ${PAIRS}`, /^First 1,000 rows/],
    ["SELECT n FROM numbers LIMIT 1000", /^1,000 rows/],
    [{ queryType: "scan", dataSource: "numbers", intervals: "2024/2025" }, /^First 1,000 rows/],
  ]) {
    await run(page, query);
    await page.getByText(status).waitFor();
  }
  await page.getByLabel("Row limit").selectOption("100,000");
  await run(page, `SELECT a.n, b.n, 1 / (a.n - 30 + b.n / 3000) ${PAIRS}`);
  await page.getByRole("alert").getByText("broke off").waitFor();
  assert.deepEqual(await cellsOf(page, "Rows"), []);
});

pageTest("Cancel stops the query on the node, and so does leaving", async (page, open) => {
  await open("/query");
  for (const stop of [button(page, "Cancel"), page.getByRole("link", { name: "Home" })]) {
    await run(page, `SELECT MAX(a.n * b.n + c.n * d.n) ${PAIRS}, numbers c, numbers d`);
    await eventually(async () =>
      assert.match(JSON.stringify(await api("GET", "/henge/v1/roles")), /"queriesAtWork":"[1-9]/),
    );
    await stop.click();
    await eventually(async () =>
      assert.doesNotMatch(JSON.stringify(await api("GET", "/henge/v1/roles")), /"queries":"[1-9]/),
    );
    await page.getByText(/The query was cancelled|All data can be queried/).waitFor();
  }
});

pageTest("INSERT and REPLACE become tasks, and REPLACE asks first", async (page, open) => {
  const rows = (below) => `SELECT * FROM numbers WHERE n < ${below} PARTITIONED BY DAY`;
  const counts = (count) =>
    eventually(async () => assert.deepEqual(await sqlRows("SELECT COUNT(*) FROM copy"), [[count]]));
  await open("/query");
  await run(page, `insert into copy ${rows(5)}`);
  await page.getByText("succeeded").waitFor();
  assert.match(
    await page.getByRole("link", { name: /^query-/ }).getAttribute("href"),
    /^#\/ingestion\/tasks\/query-/,
  );
  await counts(5);
  await run(page, `-- INSERT;\nSET note = 'a; INSERT'; /* ; */ REPLACE INTO copy OVERWRITE ALL ${rows(2)}`);
  await screenshot(page, "query-replace");
  await page.getByRole("dialog").getByRole("button", { name: "Cancel" }).click();
  await button(page, "Explain").click();
  await page.getByRole("region", { name: "Plan" }).waitFor();
  assert.deepEqual(await sqlRows("SELECT COUNT(*) FROM sys.tasks WHERE datasource = 'copy'"), [[1]]);
  await button(page, "Run").click();
  await button(page, "Replace").click();
  await counts(2);
});

pageTest("history is kept for each name, without passwords", async (page, open) => {
  const root = (await api("POST", "/henge/v1/policy/tokens/root", { admin: ["*"] })).token;
  const reader = (await api("POST", "/henge/v1/policy/tokens/reader", { read: ["numbers"] }, root)).token;
  const history = page.getByRole("region", { name: "History" }).locator("code");
  const signIn = async (token) => {
    await page.getByLabel("Token", { exact: true }).fill(token);
    await page.keyboard.press("Enter");
    await page.getByRole("region", { name: "Schema" }).getByText("numbers").waitFor();
  };
  await open("/query");
  await signIn(root);
  await run(page, "SELECT 'mine'");
  await shows(page, [["mine"]]);
  for (const value of ['{"httpAuthenticationPassword": "hunter2"}', "https://me:hunter2@localhost/"]) {
    await run(page, `SELECT '${value}'`);
    await shows(page, [[value]]);
    assert.doesNotMatch(
      await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, location.href])),
      /hunter2/,
    );
  }
  await button(page, "Sign out").click();
  await signIn(reader);
  assert.deepEqual(await history.allInnerTexts(), []);
  assert.equal(await page.getByText("shop visits").count(), 0);
  await button(page, "Sign out").click();
  await signIn(root);
  assert.deepEqual(await history.allInnerTexts(), ["SELECT 'mine'"]);
  await button(page, "Clear the history").click();
  await button(page, "Clear").click();
  await history.waitFor({ state: "detached" });
});
