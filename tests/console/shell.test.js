// The frame, Home and Cluster.
const assert = require("node:assert/strict");
const { HENGE, api, cellsOf, eventually, loadRows, pageTest, screenshot } = require("./browser.js");

const AWKWARD = "<img src=x onerror=alert(1)> 100% #1?";

pageTest("an empty Home leads to loading, and fills by itself", async (page) => {
  await page.goto(`${HENGE}/unified-console.html`);
  assert.equal(
    await page.getByRole("link", { name: "Load a file or a stream" }).getAttribute("href"),
    "#/load",
  );
  await page.getByText("All data can be queried").waitFor();
  await screenshot(page, "home-empty");

  await loadRows(AWKWARD, [{ time: "2024-01-01" }, { time: "2024-01-02" }]);
  const dataSchema = {
    dataSource: "clicks",
    timestampSpec: { column: "time" },
    dimensionsSpec: { dimensions: ["page"] },
  };
  await api("POST", "/druid/indexer/v1/supervisor", { type: "push", spec: { dataSchema, ioConfig: {} } });
  await eventually(async () => {
    assert.deepEqual((await cellsOf(page, "Datasources"))[0].slice(0, 2), [AWKWARD, "2"]);
    assert.deepEqual(await cellsOf(page, "Ingesting"), [["clicks", "push stream", "running"]]);
  });
  await screenshot(page, "home");
});

pageTest("Cluster shows nodes, tiers, replicas and actors, all by keyboard", async (page, open) => {
  await open("/");
  await page.getByRole("link", { name: "Cluster" }).press("Enter");
  await eventually(async () => {
    const [[name, roles, stored]] = await cellsOf(page, "Nodes");
    assert.equal(name, process.env.HENGE_ADDRESS);
    assert.match(roles, /coordinator.*historical: _default_tier.*broker/s);
    assert.match(stored, /B of .*B/);
    assert.deepEqual((await cellsOf(page, "Tiers"))[0].slice(0, 2), ["_default_tier", "1"]);
    assert.deepEqual((await cellsOf(page, "Replicas"))[0].slice(1), ["complete", "2", "2", "4"]);
  });
  await screenshot(page, "cluster");

  await page.getByRole("link", { name: "Actors" }).press("Enter");
  await page.getByRole("button", { name: /^stream-peon.*clicks/ }).waitFor();
  await page.getByRole("button", { name: "metadata", exact: true }).press("Enter");
  await page.reload();
  await eventually(async () => assert.equal((await cellsOf(page, "Status"))[0][0], "position"));
  await screenshot(page, "actors");
  await api("POST", "/druid/indexer/v1/supervisor/clicks/terminate");
  await page.getByRole("button", { name: /^stream-peon/ }).waitFor({ state: "detached" });
});

pageTest("the theme follows the system until it is chosen", async (page, open) => {
  const isDark = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 128);
  await page.emulateMedia({ colorScheme: "dark" });
  await open("/cluster");
  await page.getByRole("table", { name: "Replicas" }).waitFor();
  assert.equal(await isDark(), true);
  await screenshot(page, "cluster-dark");
  await page.getByRole("button", { name: "Light theme" }).click();
  await page.reload();
  await page.getByRole("button", { name: "Dark theme" }).waitFor();
  assert.equal(await isDark(), false);
});

pageTest("a node that stops answering is reported, and so is a wrong address", async (page, open) => {
  await open("/cluster");
  await page.getByRole("table", { name: "Nodes" }).waitFor();
  await page.route("**/henge/v1/nodes", (route) => route.abort());
  await page.getByRole("alert").getByText("Check that the node is running").waitFor();
  await page.unrouteAll();
  await page.getByRole("alert").waitFor({ state: "detached" });
  await open("/nowhere");
  await page.getByText("There is no such page").waitFor();
});

pageTest("a node that is frozen is reported, until it answers again", async (page, open) => {
  await page.clock.install();
  await page.route("**/status/health", () => undefined);
  await Promise.all([page.waitForRequest("**/status/health"), open("/")]);
  await page.clock.fastForward(10_000);
  await page.getByRole("alert").getByText("may be out of date").waitFor();
  await page.unrouteAll();
  await page.getByRole("alert").waitFor({ state: "detached" });
});

pageTest("a link that goes with its view leaves the focus on the next view", async (page, open) => {
  await open("/");
  await page.getByRole("link", { name: "Write a query" }).press("Enter");
  await page.locator("main:focus").waitFor();
});
