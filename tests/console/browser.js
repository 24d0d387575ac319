// Headless Chromium on the console of the node that test_console.py has started.
const assert = require("node:assert/strict");
const { join } = require("node:path");
const { test } = require("node:test");
const { chromium } = require("playwright-core");

const HENGE = `http://${process.env.HENGE_ADDRESS}`;
const PATIENCE_MS = 60_000;

/** Calls the API, to set a test up or to check what the console did. Fails unless that works. */
async function api(method, route, body, token) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(HENGE + route, { method, headers, body: body && JSON.stringify(body) });
  const text = await response.text();
  assert.ok(response.ok, text);
  return text ? JSON.parse(text) : null;
}

function sqlRows(query) {
  return api("POST", "/druid/v2/sql", { query, resultFormat: "array" });
}

/** Runs `check` until it passes. */
async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }
}

/** Each row has its time in `time`. `schema` adds to the dataSchema. */
async function loadRows(dataSource, rows, schema = {}) {
  const data = rows.map((row) => (typeof row === "string" ? row : JSON.stringify(row))).join("\n");
  const dataSchema = {
    dataSource,
    timestampSpec: { column: "time", format: "auto" },
    dimensionsSpec: { useSchemaDiscovery: true },
    granularitySpec: { segmentGranularity: "day", rollup: false },
    ...schema,
  };
  const ioConfig = { inputSource: { type: "inline", data }, inputFormat: { type: "json" } };
  const { task } = await api("POST", "/druid/indexer/v1/task", {
    type: "index_parallel",
    spec: { dataSchema, ioConfig },
  });
  const status = await eventually(async () => {
    const answer = await api("GET", `/druid/indexer/v1/task/${encodeURIComponent(task)}/status`);
    assert.notEqual(answer.status.status, "RUNNING");
    return answer.status;
  });
  assert.equal(status.status, "SUCCESS", status.errorMsg);
  return task;
}

/** The text of each cell of a table's body, by row. */
function cellsOf(page, label) {
  const rows = page.getByRole("table", { name: label, exact: true }).locator("tbody tr");
  return rows.evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent.trim())));
}

/** Saves a picture if HENGE_SCREENSHOTS names a folder. */
async function screenshot(page, name) {
  if (process.env.HENGE_SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.HENGE_SCREENSHOTS, `${name}.png`), fullPage: true });
  }
}

let browser;

/** A test with a page of its own. It also fails if the page throws, opens a box, or calls another host. */
function pageTest(name, run) {
  test(name, async () => {
    browser ??= await chromium.launch({ executablePath: "/usr/bin/chromium", args: ["--disable-gpu"] });
    const page = await browser.newPage({
      viewport: { width: 1360, height: 860 },
      timezoneId: "America/Lima",
    });
    page.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("dialog", (box) => faults.push(`A box says: ${box.message()}`) && box.dismiss());
    page.on("request", (request) => request.url().includes(HENGE) || faults.push(request.url()));
    page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
    try {
      await run(page, (view) => page.goto(`${HENGE}/#${view}`));
      assert.deepEqual(faults, []);
    } catch (error) {
      console.log(faults, await page.locator("body").innerText());
      throw error;
    } finally {
      await page.close();
    }
  });
}

test.after(() => browser?.close());

module.exports = { HENGE, api, cellsOf, eventually, loadRows, pageTest, screenshot, sqlRows };
