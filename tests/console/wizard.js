// What the tests of the wizard do again and again.
const assert = require("node:assert/strict");
const { api, cellsOf, eventually } = require("./browser.js");

const STEPS = [
  "Connect",
  "Parse data",
  "Parse time",
  "Transform and filter",
  "Schema and rollup",
  "Partition",
  "Tune",
  "Publish",
];

const field = (page, label) => page.getByLabel(label, { exact: true });
const button = (page, name) => page.getByRole("button", { name, exact: true });

/** Text goes into a field, a flag into a box, and [value] into a list of choices. */
async function set(page, values) {
  for (const [label, value] of Object.entries(values)) {
    const control = field(page, label).and(page.locator("input, select, textarea"));
    if (Array.isArray(value)) {
      await control.selectOption(value);
    } else {
      await (typeof value === "boolean" ? control.setChecked(value) : control.fill(value));
    }
  }
}

/** `files` has the contents by name. */
function chooseFiles(page, files) {
  const chosen = Object.entries(files).map(([name, bytes]) => ({
    name,
    mimeType: "",
    buffer: Buffer.from(bytes),
  }));
  return field(page, "Files").setInputFiles(chosen);
}

async function next(page, title) {
  await button(page, `Next: ${title}`).click();
  await page.getByRole("heading", { name: title, exact: true }).waitFor();
}

/** From Connect to Publish. */
async function onlyNext(page) {
  for (const title of STEPS.slice(1)) {
    await next(page, title);
  }
}

async function goTo(page, title) {
  await page.getByRole("navigation", { name: "Steps" }).getByRole("link", { name: title }).click();
  await page.getByRole("heading", { name: title, exact: true }).waitFor();
}

function previewIs(page, rows) {
  return eventually(async () => assert.deepEqual(await cellsOf(page, "Preview"), rows));
}

async function typeSpec(page, spec) {
  await goTo(page, "JSON spec");
  await field(page, "Spec").press("ControlOrMeta+a");
  await page.keyboard.insertText(typeof spec === "string" ? spec : JSON.stringify(spec));
}

/** Waits until the page is at a task, and that has succeeded. Gives the spec that it was posted with. */
async function finishedTask(page) {
  await page.waitForURL(/#\/ingestion\/tasks\/./);
  const route = `/druid/indexer/v1/task/${page.url().split("/").at(-1)}`;
  const status = await eventually(async () => {
    const answer = await api("GET", `${route}/status`);
    assert.notEqual(answer.status.status, "RUNNING");
    return answer.status;
  });
  assert.equal(status.status, "SUCCESS", status.errorMsg);
  return (await api("GET", route)).payload;
}

async function load(page) {
  await button(page, "Start the load").click();
  return finishedTask(page);
}

/** Runs a statement in the Query view, and opens the datasource's chart, whose total is `total`. */
async function queryAndChart(page, { statement, rows, datasource, total }) {
  const views = page.getByRole("navigation", { name: "Views" });
  await views.getByRole("link", { name: "Query" }).click();
  await page.getByRole("textbox", { name: "Statement" }).press("ControlOrMeta+a");
  await page.keyboard.insertText(statement);
  await button(page, "Run").click();
  await eventually(async () => assert.deepEqual(await cellsOf(page, "Rows"), rows));

  await views.getByRole("link", { name: "Explore" }).click();
  await page.getByRole("link", { name: datasource, exact: true }).click();
  await eventually(async () => assert.equal(await page.locator("dd").first().innerText(), total));
  await page.getByRole("figure").locator("canvas").waitFor();
}

module.exports = {
  queryAndChart,
  button,
  chooseFiles,
  field,
  finishedTask,
  goTo,
  load,
  next,
  onlyNext,
  previewIs,
  set,
  typeSpec,
};
