// Tasks, a push supervisor and its rejected rows. Each test goes on from the one before.
const assert = require("node:assert/strict");
const { once } = require("node:events");
const { createServer } = require("node:http");
const { api, cellsOf, eventually, loadRows, pageTest, screenshot, sqlRows } = require("./browser.js");
const { awaitCells, awaitFigure, button, confirm, signInWith } = require("./reading.js");

const SUPERVISORS = "/druid/indexer/v1/supervisor";
const STREAM = "<i>clicks 100% #1?";
const STREAM_PAGE = `/ingestion/supervisors/${encodeURIComponent(STREAM)}`;

function schemaOf(dataSource) {
  return {
    dataSource,
    timestampSpec: { column: "time" },
    dimensionsSpec: { dimensions: ["page"] },
    granularitySpec: { rollup: false },
  };
}

pageTest("a task shows its counts, bad rows, log and spec, and leads to its data", async (page, open) => {
  await open("/ingestion");
  await page.getByText("No stream is being read").waitFor();
  await page.getByRole("link", { name: "Tasks", exact: true }).press("Enter");
  await page.getByText("There has been no task lately").waitFor();
  const bad = '{"time": "<b>teatime</b>"}';
  const task = await loadRows("sales", [{ time: "2024-01-01" }, bad, { time: "2024-01-02" }]);
  await page.getByRole("link", { name: task }).press("Enter");
  await awaitFigure(page, "Rows loaded", "2");
  await awaitFigure(page, "Unparseable", "1");
  await awaitCells(page, "Bad rows", [1, 3], [[bad, "left out"]]);
  assert.match((await cellsOf(page, "Bad rows"))[0][0], /teatime/);
  assert.equal(
    await page.getByRole("link", { name: "Explore sales" }).getAttribute("href"),
    "#/explore/sales",
  );
  await screenshot(page, "task");
  await page.getByRole("link", { name: "Spec" }).click();
  await page.reload();
  await page.getByLabel("Spec as JSON").getByText('"sales"').waitFor();
  await open("/ingestion/tasks/nothing");
  await page.getByText("There is no such task").waitFor();
});

pageTest("a running task is followed and stopped, and the filter finds it", async (page, open) => {
  const endless = createServer((_, response) => response.write('{"time": "2024-01-01"}\n'));
  await once(endless.listen(0, "127.0.0.1"), "listening");
  try {
    const inputSource = { type: "http", uris: [`http://127.0.0.1:${endless.address().port}/rows.json`] };
    const spec = { dataSchema: schemaOf("slow"), ioConfig: { inputSource, inputFormat: { type: "json" } } };
    await api("POST", "/druid/indexer/v1/task", { type: "index_parallel", id: "slow #1", spec });
    await open("/ingestion/tasks");
    await page.getByRole("progressbar").waitFor();
    await screenshot(page, "tasks");
    await page.getByRole("link", { name: "slow #1" }).click();
    await page.getByText("Following").waitFor();
    const before = await page.getByRole("log").innerText();
    await screenshot(page, "task-running");
    await button(page, "Stop slow #1").click();
    await confirm(page, "Stop");
    await page.getByText("failed", { exact: true }).waitFor();
    const { status } = await api("GET", "/druid/indexer/v1/task/slow%20%231/status");
    assert.equal(await page.getByRole("alert").innerText(), status.errorMsg);
    await eventually(async () => assert.notEqual(await page.getByRole("log").innerText(), before));
    await screenshot(page, "task-failed");
  } finally {
    endless.close();
    endless.closeAllConnections();
  }
  await page.goBack();
  await page.getByLabel("State").selectOption("failed");
  await page.reload();
  await awaitCells(page, "Tasks", [0, 3], [["slow #1", "failed"]]);
  await page.getByLabel("Search ids and errors").fill("sales");
  await page.getByText("No task passes the filter").waitFor();
});

pageTest("rejected rows show their reasons, and are replayed or deleted", async (page, open) => {
  const spec = { dataSchema: schemaOf("clicks"), ioConfig: { lateMessageRejectionPeriod: "P1D" } };
  await api("POST", SUPERVISORS, { type: "push", id: STREAM, spec });
  const late = Array.from({ length: 60 }, (_, number) => ({ time: "2020-01-01", page: `/${number}` }));
  await api("POST", "/v1/post/clicks", [{ time: Date.now(), page: "/" }, { time: "soon" }, ...late]);
  await open("/ingestion");
  await awaitCells(page, "Supervisors", [0, 1, 3, 6], [[STREAM, "clicks", "running", "1"]]);
  await page.getByRole("link", { name: STREAM }).click();
  await awaitFigure(page, "Thrown away", "60");
  await page.getByRole("link", { name: "Query clicks" }).waitFor();
  await page.getByRole("link", { name: "Rejected rows" }).click();
  await page.getByText("1 to 50 of 61").waitFor();
  await screenshot(page, "rejects");
  await button(page, "Next page").click();
  await eventually(async () => assert.equal((await cellsOf(page, "Rejected rows")).length, 11));

  await page.getByLabel("Reason").selectOption("late");
  await button(page, "Replay all late events").click();
  await confirm(page, "Replay");
  await page.getByText("Stored 60 events").waitFor();
  assert.deepEqual(await sqlRows("SELECT COUNT(*) FROM clicks"), [[61]]);
  await page.getByLabel("Reason").selectOption("Any reason");
  await awaitCells(page, "Rejected rows", [0, 2], [["unparseable", '{"time":"soon"}']]);
  assert.match((await cellsOf(page, "Rejected rows"))[0][1], /soon/);
  await button(page, "Delete all rejected events").click();
  await confirm(page, "Delete");
  await page.getByText("No rejected event is kept").waitFor();
});

pageTest("a supervisor is stopped only after a yes", async (page, open) => {
  await api("POST", SUPERVISORS, { type: "push", spec: { dataSchema: schemaOf("brief") } });
  await open("/ingestion/supervisors/brief/spec");
  await page.getByLabel("Spec as JSON").getByText('"push"').waitFor();
  await button(page, "Stop brief").click();
  await page.keyboard.press("Escape");
  assert.ok((await api("GET", SUPERVISORS)).includes("brief"));
  await button(page, "Stop brief").click();
  await confirm(page, "Stop");
  await awaitCells(page, "Supervisors", [0], [[STREAM]]);
  await page.goBack();
  await page.getByText("There is no such supervisor").waitFor();
});

pageTest("a reader sees a stream, and no way to change it", async (page, open) => {
  await open(STREAM_PAGE);
  await signInWith(page, { read: ["clicks"] });
  await page.getByRole("table", { name: "Partitions" }).waitFor();
  assert.equal(await page.getByRole("button", { name: /Suspend|Reset|Stop/ }).count(), 0);
  assert.equal(await page.getByRole("alert").count(), 0);
  await open("/ingestion/tasks");
  await page.getByText("There has been no task lately").waitFor();
});
