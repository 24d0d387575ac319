// A real topic through the wizard. Each test goes on from the one before.
const assert = require("node:assert/strict");
const { api, cellsOf, eventually, pageTest, screenshot, sqlRows } = require("./browser.js");
const { button, field, goTo, next, onlyNext, queryAndChart, set, typeSpec } = require("./wizard.js");

const SUPERVISOR = "/druid/indexer/v1/supervisor/events";

pageTest(
  "a topic is read from its earliest offset, and can then be queried and charted",
  async (page, open) => {
    await open("/load");
    await set(page, { Kafka: true, Brokers: process.env.KAFKA_ADDRESS, Topic: "evnets" });
    await button(page, "Next: Parse data").click();
    await page
      .getByRole("alert")
      .getByText(/evnets/)
      .waitFor();
    await set(page, { Topic: "events" });
    await button(page, "Read a sample").click();
    await eventually(async () => assert.match((await cellsOf(page, "Preview"))[0][0], /^\{"time": ?17040/));
    await screenshot(page, "load-kafka");
    await onlyNext(page);
    await goTo(page, "Tune");
    assert.ok(await field(page, "Use earliest offset").isChecked());
    await page.getByText("200 rows from a sample of 200 events.").waitFor();
    await screenshot(page, "load-kafka-tune");
    await next(page, "Publish");
    await button(page, "Start the stream").click();
    await page.waitForURL(/#\/ingestion\/supervisors\/events$/);
    await eventually(async () => {
      assert.deepEqual(await sqlRows("SELECT COUNT(*), SUM(id) FROM events"), [[3000, 4_498_500]]);
    });
    await queryAndChart(page, {
      statement: "SELECT COUNT(*) FROM events WHERE page = 'page-0'",
      rows: [["429"]],
      datasource: "events",
      total: "3,000",
    });
    await screenshot(page, "load-kafka-chart");
  },
);

pageTest(
  "a pasted supervisor fills the forms, and replaces the running one only after asking",
  async (page, open) => {
    const { spec } = await api("GET", SUPERVISOR);
    await open("/load");
    await typeSpec(page, { type: "kafka", ...spec });
    await goTo(page, "Connect");
    assert.equal(await field(page, "Topic").inputValue(), "events");
    await goTo(page, "Tune");
    await set(page, { "Use earliest offset": false });
    await next(page, "Publish");
    await page.getByText("200 rows from a sample of 200 events.").waitFor();
    await button(page, "Start the stream").click();
    await page.getByRole("dialog").getByText("The supervisor events exists.").waitFor();
    assert.equal((await api("GET", `${SUPERVISOR}/history`)).length, 1);
    await button(page, "Replace").click();
    await page.waitForURL(/#\/ingestion\/supervisors\/events$/);
    const posted = await api("GET", SUPERVISOR);
    assert.deepEqual((posted.spec ?? posted).ioConfig, { ...spec.ioConfig, useEarliestOffset: false });
  },
);

pageTest(
  "a supervisor's spec opens in the wizard, which asks before it forgets a load",
  async (page, open) => {
    await open("/load");
    await set(page, { "Paste data": true, Data: "a,b" });
    await open("/ingestion/supervisors/events/spec");
    await button(page, "Edit this spec in the wizard").click();
    await page.getByRole("dialog").getByRole("button", { name: "Edit" }).click();
    await goTo(page, "Tune");
    await set(page, { "Use earliest offset": true });
    await next(page, "Publish");
    await button(page, "Start the stream").click();
    await button(page, "Replace").click();
    await page.waitForURL(/#\/ingestion\/supervisors\/events$/);
    const posted = await api("GET", SUPERVISOR);
    assert.equal((posted.spec ?? posted).ioConfig.useEarliestOffset, true);
  },
);
