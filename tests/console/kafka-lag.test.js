// A supervisor on the real broker, whose topic has 3,000 events in three partitions.
const assert = require("node:assert/strict");
const { api, eventually, pageTest, screenshot, sqlRows } = require("./browser.js");
const { awaitCells, awaitFigure, button, confirm } = require("./reading.js");

function supervise(topic) {
  return api("POST", "/druid/indexer/v1/supervisor", {
    type: "kafka",
    spec: {
      dataSchema: {
        dataSource: topic,
        timestampSpec: { column: "time" },
        dimensionsSpec: { dimensions: ["id"] },
        granularitySpec: { rollup: false },
      },
      ioConfig: {
        topic,
        consumerProperties: { "bootstrap.servers": process.env.KAFKA_ADDRESS },
        inputFormat: { type: "json" },
        useEarliestOffset: true,
      },
    },
  });
}

/** What the chart's legend gives for the first series, at the latest sample. */
async function latestOf(page, name) {
  const chart = page.getByRole("figure", { name, exact: true });
  const { width } = await chart.locator(".u-over").boundingBox();
  await chart.locator(".u-over").hover({ position: { x: width - 2, y: 20 } });
  return chart.locator(".u-value").nth(1).innerText();
}

pageTest("lag grows while a supervisor is suspended, and goes when it is resumed", async (page, open) => {
  await supervise("events");
  await open("/ingestion/supervisors/events");
  await awaitCells(
    page,
    "Partitions",
    [0, 2, 3, 4],
    ["0", "1", "2"].map((partition) => [partition, "1,000", "1,000", "0"]),
  );
  await button(page, "Suspend events").press("Enter");
  await confirm(page, "Suspend");
  await page.getByText("suspended", { exact: true }).waitFor();
  const events = Array.from({ length: 500 }, (_, id) => ({ time: "2024-01-03", id }));
  await api("POST", "/henge/v1/topics/events", events);
  await awaitFigure(page, "Lag", "500");
  await eventually(async () => assert.equal(await latestOf(page, "Lag"), "500"));

  await page.getByRole("link", { name: "Ingestion" }).click();
  await awaitCells(page, "Supervisors", [0, 2, 3, 4], [["events", "Kafka: events", "suspended", "500"]]);
  await button(page, "Resume events").press("Enter");
  await awaitCells(page, "Supervisors", [3, 4], [["running", "0"]]);
  assert.deepEqual(await sqlRows("SELECT COUNT(*) FROM events"), [[3500]]);
  await page.getByRole("link", { name: "events" }).click();
  await eventually(async () => {
    await api("POST", "/henge/v1/topics/events", events.slice(0, 10));
    assert.match(await latestOf(page, "Rows a second"), /^[1-9]/);
  });
  await screenshot(page, "supervisor");
});

pageTest("a reset reads the topic again", async (page, open) => {
  const rowsOf = async (id) => (await sqlRows(`SELECT COUNT(*) FROM events WHERE id = '${id}'`))[0][0];
  assert.equal(await rowsOf(2999), 1);
  await open("/ingestion/supervisors/events");
  await button(page, "Reset events").click();
  await page.getByRole("dialog").getByText("events count twice").waitFor();
  await confirm(page, "Reset");
  await eventually(async () => assert.equal(await rowsOf(2999), 2));
});

pageTest("a supervisor without its topic says so", async (page, open) => {
  await supervise("absent");
  await page.emulateMedia({ colorScheme: "dark" });
  await open("/ingestion/supervisors/absent");
  await page.getByRole("region", { name: "Recent errors" }).getByText("[absent]").waitFor();
  await screenshot(page, "supervisor-unhealthy");
  await page.getByRole("link", { name: "Ingestion" }).click();
  await awaitCells(page, "Supervisors", [0], [["absent"], ["events"]]);
  await screenshot(page, "supervisors");
});
