// The list of datasources and each one's page. Each test goes on from the one before.
const assert = require("node:assert/strict");
const { api, cellsOf, eventually, loadRows, pageTest, screenshot, sqlRows } = require("./browser.js");
const { awaitCells, awaitFigure, button, confirm, signInWith } = require("./reading.js");

const AWKWARD = `<b>"it's" 100% #1?`;
const RULES = "/druid/coordinator/v1/rules";
const DAYS = ["2024-01-01", "2024-01-02", "2024-01-03"];

function rolledUp(counter, segmentGranularity = "day") {
  return {
    metricsSpec: [{ type: "count", name: counter }],
    granularitySpec: { segmentGranularity, queryGranularity: "day" },
  };
}

async function daysOfSales() {
  return (await sqlRows("SELECT TIME_FORMAT(__time, 'yyyy-MM-dd') FROM sales ORDER BY __time")).flat();
}

pageTest(
  "the list has sizes, live rows, and only the rollup ratios that can be known",
  async (page, open) => {
    await open("/datasources");
    await page.getByText("There are no datasources yet").waitFor();
    const twice = [...DAYS, ...DAYS].map((time) => ({ time, shop: "a" }));
    const dataSchema = {
      dataSource: "live",
      timestampSpec: { column: "time" },
      dimensionsSpec: {},
      ...rolledUp("hits"),
    };
    await Promise.all([
      loadRows("sales", twice, rolledUp("count")),
      loadRows(AWKWARD, [...twice, ...twice], rolledUp("events", "all")),
      loadRows(
        "hours",
        Array.from({ length: 120 }, (_, hour) => ({ time: Date.UTC(2024, 0, 1, hour) })),
        {
          granularitySpec: { segmentGranularity: "hour", rollup: false },
        },
      ),
      api("POST", "/druid/indexer/v1/supervisor", { type: "push", spec: { dataSchema } }),
    ]);
    await api("POST", "/v1/post/live", [twice[0], twice[0], twice[0]]);
    await page.reload();
    await awaitCells(
      page,
      "Datasources",
      [0, 1, 2, 4, 5],
      [
        [AWKWARD, "available", "3", "1", "unknown"],
        ["hours", "available", "120", "120", "no rollup"],
        ["live", "live rows only", "1", "0", "3.00×"],
        ["sales", "available", "3", "3", "2.00×"],
      ],
    );
    await screenshot(page, "datasources");

    await page.getByRole("link", { name: AWKWARD, exact: true }).press("Enter");
    await page.getByLabel("Metric that counts events").selectOption("events");
    await page.reload();
    await awaitFigure(page, "Rollup ratio", "4.00×");
    await awaitCells(
      page,
      "Columns",
      [0, 1, 2],
      [
        ["__time", "TIMESTAMP", "time"],
        ["shop", "VARCHAR", "dimension"],
        ["events", "BIGINT", "metric"],
      ],
    );
    const href = await page.getByRole("link", { name: `Query ${AWKWARD}` }).getAttribute("href");
    assert.equal((await sqlRows(decodeURIComponent(href.replace("#/query?text=", "")))).length, 3);
    await page.getByRole("link", { name: "Segments", exact: true }).click();
    await awaitCells(page, "Segments", [0, 3], [["all time", "3"]]);
  },
);

pageTest("segments come a page at a time, and a drag on the timeline narrows them", async (page, open) => {
  await open("/datasources/hours/segments?first=50");
  await page.getByText("51 to 100 of 120").waitFor();
  await button(page, "Next page").click();
  await eventually(async () => assert.equal((await cellsOf(page, "Segments")).length, 20));
  await screenshot(page, "segments");
  const bars = page.getByRole("figure", { name: "Size by hour" }).locator(".u-over");
  await bars.hover();
  const plot = await bars.boundingBox();
  await page.mouse.move(plot.x + (plot.width * 25.4) / 122, plot.y + 50);
  await page.mouse.down();
  await page.mouse.move(plot.x + (plot.width * 48.6) / 122, plot.y + 50, { steps: 3 });
  await page.mouse.up();
  await eventually(async () => assert.equal((await cellsOf(page, "Segments")).length, 24));
  assert.equal(await page.getByLabel("Interval (UTC)").inputValue(), "2024-01-02/2024-01-03");

  await page.getByLabel("Interval (UTC)").fill("2024-01-02T05/2024-01-02T06:00");
  await page.keyboard.press("Enter");
  await awaitCells(page, "Segments", [0], [["2024-01-02 05:00:00 to 2024-01-02 06:00:00"]]);
  await page.getByLabel("Interval (UTC)").fill("yesterday");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").getByText("That is no interval").waitFor();
});

pageTest("rules that drop ask first, and take the rows out of queries", async (page, open) => {
  await open("/datasources/sales/rules");
  await button(page, "Edit the own rules").press("Enter");
  const rule = (number) => page.getByRole("group", { name: `Rule ${number}` });
  await button(page, "Add a rule").click();
  await rule(1).getByLabel("Action").selectOption("Drop");
  await rule(1).getByLabel("Applies to").selectOption("Everything");
  await button(page, "Add a rule").click();
  await rule(2).getByText("never reached").waitFor();
  await button(rule(2), "Up").click();
  await rule(1).getByLabel("Applies to").selectOption("An interval");
  await rule(1).getByLabel("Interval (UTC)").fill("soon");
  await rule(1).getByLabel("Replicas").fill("1");
  await button(page, "Save").click();
  await button(page, "Save and drop").click();
  await page.getByRole("dialog").getByRole("alert").getByText("soon").waitFor();
  await page.keyboard.press("Escape");
  await rule(1).getByLabel("Interval (UTC)").fill("2024-01-02/2025");
  await screenshot(page, "rules-form");
  await button(page, "Save").click();
  await page.getByRole("dialog", { name: "Save rules that can drop data?" }).waitFor();
  await screenshot(page, "rules-question");
  assert.deepEqual(await api("GET", `${RULES}/sales`), []);
  await confirm(page, "Save and drop");
  await page.getByText("Load 2024-01-02 to 2025-01-01, with 1 replica in _default_tier").waitFor();
  await eventually(async () => assert.deepEqual(await daysOfSales(), DAYS.slice(1)));

  await button(page, "Edit the own rules").click();
  await button(rule(2), "Remove").click();
  await button(page, "Save").click();
  await rule(1).waitFor({ state: "detached" });
  await page.getByRole("link", { name: "Unused segments" }).click();
  await awaitCells(page, "Unused segments", [0], [["2024-01-01 to 2024-01-02"]]);
  await screenshot(page, "unused");
  await page.getByRole("button", { name: /^Use again sales/ }).click();
  await confirm(page, "Use again");
  assert.deepEqual(await daysOfSales(), DAYS);

  await open("/datasources");
  await button(page, "Edit the default rules").click();
  await button(page, "Add a tier").click();
  await page.getByLabel("Tier", { exact: true }).last().fill("_default_tier");
  await button(page, "Save").click();
  await page.getByRole("alert").getByText("Rule 1 names a tier twice").waitFor();
  await page.getByLabel("Tier", { exact: true }).last().fill("cold");
  await page.keyboard.press("Enter");
  await rule(1).waitFor({ state: "detached" });
  assert.deepEqual((await api("GET", `${RULES}/_default`))[0].tieredReplicants, {
    _default_tier: 2,
    cold: 1,
  });
});

pageTest("compaction is set up, and run by hand", async (page, open) => {
  const segmentsOf = async (name) =>
    (await sqlRows(`SELECT COUNT(*) FROM sys.segments WHERE datasource = '${name}'`))[0][0];
  await open("/datasources/hours/compaction");
  await button(page, "Set up").click();
  await page.getByLabel("Leave the latest alone").fill("PT0S");
  await page.getByLabel("Time in a segment").selectOption("month");
  await screenshot(page, "compaction-form");
  await confirm(page, "Save");
  await awaitCells(
    page,
    "Compaction status",
    [0, 2],
    [
      ["Awaiting", "0"],
      ["Compacted", "1"],
      ["Skipped", "0"],
    ],
  );
  assert.equal(await segmentsOf("hours"), 1);
  await screenshot(page, "compaction");
  await button(page, "Remove the compaction settings").click();
  await confirm(page, "Remove");
  await page.getByText("Segments stay as they were loaded").waitFor();

  await open("/datasources/sales/compaction");
  await button(page, "Compact now…").click();
  await page.getByLabel("Time in a segment").selectOption("year");
  await confirm(page, "Compact now");
  await page.getByText("succeeded", { exact: true }).waitFor();
  await awaitFigure(page, "Segments read", "3");
  assert.equal(await segmentsOf("sales"), 1);
});

pageTest(
  "a datasource that is marked unused stays listed until it is deleted for good",
  async (page, open) => {
    await open("/datasources/hours/segments");
    await button(page, "Mark unused…").click();
    await page.getByRole("dialog").getByLabel("Interval").fill("2024-01-01/2024-01-02");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").getByText("nothing changed").waitFor();
    await page.getByRole("dialog").getByLabel("Interval").clear();
    await confirm(page, "Mark unused");
    await open("/datasources?search=HOU");
    await awaitCells(page, "Datasources", [0, 1, 2], [["hours", "unused", "0"]]);
    await page.getByRole("link", { name: "hours" }).click();
    await page.getByRole("link", { name: "unused segments", exact: true }).click();
    await button(page, "Delete for good…").click();
    await page.getByLabel("I know that this cannot be undone").check();
    await screenshot(page, "delete-question");
    await confirm(page, "Delete for good");
    await awaitFigure(page, "Segments deleted", "1");
    await open("/datasources/hours");
    await page.getByText("There is no such datasource").waitFor();
  },
);

pageTest("a reader sees every part, and no way to change it", async (page, open) => {
  await open("/datasources/sales");
  await signInWith(page, { read: ["sales"] });
  await awaitFigure(page, "Rollup ratio", "2.00×");
  for (const [tab, text] of [
    ["Segments", "2024-01-01 to 2025-01-01"],
    ["Unused segments", "No segment is unused"],
    ["Retention", "Load everything, with 2 replicas in _default_tier and 1 replica in cold"],
    ["Compaction", "Segments stay as they were loaded"],
  ]) {
    await page.getByRole("link", { name: tab, exact: true }).click();
    await page.getByText(text).waitFor();
    assert.equal(await page.getByRole("button", { name: /Mark|Edit|Set up|Compact|Delete/ }).count(), 0);
    assert.equal(await page.getByRole("alert").count(), 0);
  }
  await open("/datasources");
  await awaitCells(page, "Datasources", [0], [["sales"]]);
});
