// The Explore view. The second test goes on with the data of the first.
const assert = require("node:assert/strict");
const { api, cellsOf, eventually, loadRows, pageTest, screenshot } = require("./browser.js");

const NAME = `50% "off" #1?`;
const VIEW = `/explore/${encodeURIComponent(NAME)}`;
const AWKWARD = `it's <b>"a"</b> & 100%\\ 😀`;

const button = (page, name) => page.getByRole("button", { name, exact: true });
const valuesOf = (page, name) => page.getByRole("region", { name, exact: true }).getByRole("button");
const lists = (page, name, values) =>
  eventually(async () => assert.deepEqual(await valuesOf(page, name).allTextContents(), values));

/** The total, and perhaps the start and the end. */
function figuresAre(page, ...figures) {
  return eventually(async () =>
    assert.deepEqual((await page.locator("dd").allInnerTexts()).slice(0, figures.length), figures),
  );
}

pageTest("an old file is shown whole, and any value filters", async (page, open) => {
  await open("/explore");
  await page.getByText("There are no datasources yet").waitFor();
  const dimensions = ["page", "tags", { type: "long", name: "id" }, { type: "float", name: "share" }];
  const rows = [
    { page: null, tags: ["a", "b"], share: 0.1 },
    { page: "", tags: ["a"], share: 0.1 },
    { page: "null", tags: ["b", "c"], share: -2.5 },
    { page: AWKWARD, id: "9007199254740993", share: "NaN" },
    { page: "home", id: "9007199254740992", share: 1e20 },
  ].map((row, at) => ({ time: `2015-09-12T${10 + at}:00:00Z`, ...row }));
  await loadRows(NAME, rows, { dimensionsSpec: { dimensions } });
  await page.getByRole("link", { name: NAME }).click();
  await figuresAre(page, "5", "2015-09-12 10:00:00", "2015-09-12 14:05:00");
  await screenshot(page, "explore");
  for (const [dimension, value, total] of [
    ["page", page.locator("i", { hasText: "null" }), "1"],
    ["page", page.locator("span.value", { hasText: "null" }), "1"],
    ["page", page.getByText("empty"), "1"],
    ["page", page.getByText(AWKWARD), "1"],
    ["tags", page.getByText("b", { exact: true }), "2"],
    ["tags", page.getByText("null"), "2"],
    ["id", page.getByText("9007199254740993"), "1"],
    ["id", page.getByText("null"), "3"],
    ["share", page.getByText("0.1"), "2"],
    ["share", page.getByText("NaN"), "1"],
    ["share", page.getByText("100000"), "1"],
  ]) {
    await valuesOf(page, dimension).filter({ has: value }).press("Enter");
    await figuresAre(page, total);
    await page.getByRole("group", { name: "Filters" }).getByRole("button").click();
    await figuresAre(page, "5");
  }
  await valuesOf(page, "tags").getByText("a", { exact: true }).click();
  await valuesOf(page, "tags").getByText("b", { exact: true }).click();
  await page.getByLabel("Measure").selectOption("Sum of share");
  await page.reload();
  await figuresAre(page, "0.1");
  await lists(page, "page", ["null 0.1"]);
  await page.getByRole("link", { name: "Open as SQL" }).click();
  await button(page, "Run").click();
  await eventually(async () => assert.equal((await cellsOf(page, "Rows"))[0][0], "2015-09-12T10:00:00.000Z"));
});

pageTest("a drag zooms, and so does the keyboard", async (page, open) => {
  await open(VIEW);
  await figuresAre(page, "5");
  const { x, y, width } = await page.locator(".u-over").boundingBox();
  await page.mouse.move(x + width * 0.4, y + 50);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.85, y + 50, { steps: 4 });
  await page.mouse.up();
  await lists(page, "page", [`${AWKWARD} 1`, "null 1"]);
  await page.goBack();
  await figuresAre(page, "5");

  await button(page, "Zoom to…").press("Enter");
  await page.getByLabel("From (UTC)").fill("2015-02-30");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").getByText("Give two times").waitFor();
  await page.getByLabel("From (UTC)").fill("2015-09-12 10:00");
  await page.getByLabel("Until (UTC)").fill("2015-09-12 14:00");
  await page.keyboard.press("Enter");
  await figuresAre(page, "4", "2015-09-12 10:00:00", "2015-09-12 14:00:00");
  await button(page, "Zoom in").press("Enter");
  await button(page, "Later").press("Enter");
  await page.reload();
  await figuresAre(page, "2", "2015-09-12 12:00:00", "2015-09-12 14:00:00");
  await button(page, "Reset zoom").press("Enter");
  await figuresAre(page, "5");
  await page.getByLabel("Time range").selectOption("Latest 5 minutes");
  await lists(page, "page", ["home 1"]);

  await open(`${VIEW}?zoom=soon&filter=[&measure=sum:page`);
  await page.getByText("are ignored: filter=[, measure=sum:page, zoom=soon").waitFor();
  await figuresAre(page, "5");
  await open(`${VIEW}?zoom=1900-01-01/2015-09-12T11:00`);
  await figuresAre(page, "1");
  await open(`${VIEW}?zoom=2001-01-01/2002-01-01`);
  await page.getByText("No row matches").waitFor();
});

pageTest("a new stream fills the view in place, and rollup counts events", async (page, open) => {
  await open("/explore/clicks");
  await page.getByText("There is no such datasource").waitFor();
  const dataSchema = {
    dataSource: "clicks",
    timestampSpec: { column: "time" },
    dimensionsSpec: { dimensions: ["page"] },
    metricsSpec: [{ type: "count", name: "count" }],
  };
  await api("POST", "/druid/indexer/v1/supervisor", { type: "push", spec: { dataSchema, ioConfig: {} } });
  await page.getByText("no rows yet").waitFor();
  const push = (count, name, time = Date.now()) =>
    api("POST", "/v1/post/clicks", Array(count).fill({ time, page: name }));
  await push(3, "home");
  await page.getByRole("heading", { name: "Events (sum of count) per" }).waitFor();
  await lists(page, "page", ["home 3"]);

  const parts = [await page.locator("canvas").elementHandle(), await valuesOf(page, "page").elementHandle()];
  await push(100, "old", "2020-01-01");
  await push(2, "shop");
  await figuresAre(page, "5");
  await lists(page, "page", ["home 3", "shop 2"]);
  assert.ok(await page.evaluate((all) => all.every((part) => part.isConnected), parts));
  await page.getByLabel("Time range").selectOption("All data");
  await figuresAre(page, "105");
  await page.getByLabel("Measure").selectOption("Stored rows");
  await figuresAre(page, "3");
  await page.getByText("a stored row may stand for many events").waitFor();
});

pageTest("an array counts for each of its elements", async (page, open) => {
  const query =
    "INSERT INTO lists SELECT * FROM (VALUES (ARRAY[1, 2]), (ARRAY[2])) AS t(sizes) PARTITIONED BY ALL";
  await api("POST", "/druid/v2/sql/task", { query });
  await open("/explore/lists");
  await lists(page, "sizes", ["2 2", "1 1"]);
  await valuesOf(page, "sizes").last().click();
  await figuresAre(page, "1");
});

pageTest("of 100 dimensions only those on view are queried", async (page, open) => {
  const cells = Array.from({ length: 100 }, (_, at) => [`d${String(at).padStart(2, "0")}`, `v${at}`]);
  await loadRows("wide", [{ time: "2024-01-01", ...Object.fromEntries(cells) }]);
  const queried = new Set();
  page.on("request", (request) => queried.add(request.postData()?.match(/d\d\d(?=\\")/)?.[0]));
  await open("/explore/wide");
  await lists(page, "d07", ["v7 1"]);
  await button(page, "Next page").click();
  await lists(page, "d15", ["v15 1"]);
  await page.getByLabel("Find a dimension").fill("d99");
  await lists(page, "d99", ["v99 1"]);
  queried.delete(undefined);
  assert.equal(queried.size, 17);
});
