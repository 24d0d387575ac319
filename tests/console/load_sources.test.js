// Files as people save them, and the places that the wizard reads them from.
const assert = require("node:assert/strict");
const { once } = require("node:events");
const { writeFileSync } = require("node:fs");
const { createServer } = require("node:http");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { gzipSync } = require("node:zlib");
const { api, cellsOf, eventually, pageTest, screenshot, sqlRows } = require("./browser.js");
const { button, chooseFiles, field, goTo, load, next, previewIs, set } = require("./wizard.js");

const CSV = "time,city,price\n2024-01-13,Tromsø,1.5\n";
const ROW = ["2024-01-13T00:00:00.000Z", "Tromsø", 1.5];

async function toPublish(page) {
  await next(page, "Parse data");
  await goTo(page, "Publish");
}

pageTest("a BOM, CRLF, semicolons, UTF-16 and gzip give the same rows", async (page, open) => {
  const files = {
    "excel.csv": "\ufefftime;city;price\r\n13.01.2024;Tromsø;1,5\r\n",
    "wide.txt": Buffer.from(`\ufeff${CSV.replaceAll(",", "\t")}`, "utf16le"),
    "packed.csv.gz": gzipSync(CSV),
  };
  for (const [name, bytes] of Object.entries(files)) {
    await open("/load");
    await chooseFiles(page, { [name]: bytes });
    await toPublish(page);
    await previewIs(page, [["2024-01-13 00:00:00", "Tromsø", "1.5"]]);
    await load(page);
    assert.deepEqual(await sqlRows(`SELECT * FROM ${name.split(".")[0]}`), [ROW]);
  }
});

pageTest("another encoding is named as the cause, and can be set", async (page, open) => {
  await open("/load");
  await chooseFiles(page, { "old.csv": Buffer.from(CSV, "latin1") });
  await page.getByRole("alert").getByText(/UTF-8/).waitFor();
  await button(page, "Set the format by hand").click();
  await set(page, { Encoding: "windows-1252" });
  await next(page, "Parse time");
  await goTo(page, "Publish");
  await previewIs(page, [["2024-01-13 00:00:00", "Tromsø", "1.5"]]);
  await set(page, { Datasource: "latin" });
  await load(page);
  assert.deepEqual(await sqlRows("SELECT * FROM latin"), [ROW]);
});

pageTest("day or month first must be chosen", async (page, open) => {
  await open("/load");
  await chooseFiles(page, { "dates.csv": "day,units\n01/02/2024,1\n" });
  await toPublish(page);
  assert.ok(await button(page, "Start the load").isDisabled());
  await screenshot(page, "load-doubts");
  await button(page, "Use MM/dd/yyyy").click();
  await load(page);
  assert.deepEqual(await sqlRows("SELECT * FROM dates"), [["2024-01-02T00:00:00.000Z", 1]]);
});

pageTest("several files give all their columns, or are refused by name", async (page, open) => {
  await open("/load");
  await chooseFiles(page, { "a.csv": CSV, "b.json": '{"time": "2024-01-01"}' });
  await page.getByText("differ in their format: a.csv has csv, and b.json has json").waitFor();
  await chooseFiles(page, {
    "parts.csv": "day,units\n01/02/2024,1\n",
    "more.csv": "units,city,day\n2.5,Oslo,01/13/2024\n",
  });
  await toPublish(page);
  await set(page, { "File shown": ["more.csv"] });
  await previewIs(page, [["2024-01-13 00:00:00", "2.5", "Oslo"]]);
  await load(page);
  assert.deepEqual(await sqlRows("SELECT * FROM parts"), [
    ["2024-01-02T00:00:00.000Z", 1, null],
    ["2024-01-13T00:00:00.000Z", 2.5, "Oslo"],
  ]);
});

pageTest("a file far larger than a sample loads whole, and its upload shows progress", async (page, open) => {
  const events = Array.from({ length: 70_000 }, (_, id) => ({
    time: "2024-01-01T00:00:00Z",
    id,
    text: "é".repeat(50),
  }));
  await open("/load");
  await chooseFiles(page, { "large.json": JSON.stringify(events) });
  await toPublish(page);
  await page.getByText("Only 20000 rows were read.").waitFor();
  await page.getByText("200 rows from a sample of 200 events.").waitFor();

  await set(page, { Datasource: ".large" });
  await button(page, "Start the load").click();
  await page
    .getByRole("dialog")
    .getByText(/dataSource/)
    .waitFor();
  await button(page, "Close").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await set(page, { Datasource: "large" });

  const network = await page.context().newCDPSession(page);
  const throttle = (uploadThroughput) =>
    network.send("Network.emulateNetworkConditions", {
      offline: false,
      latency: 0,
      downloadThroughput: -1,
      uploadThroughput,
    });
  await network.send("Network.enable");
  await throttle(100_000);
  await button(page, "Start the load").click();
  await eventually(async () => assert.ok(Number(await field(page, "Upload").getAttribute("value")) > 0));
  await screenshot(page, "load-upload");
  await button(page, "Cancel").click();
  await throttle(-1);
  await load(page);
  assert.deepEqual(await sqlRows('SELECT COUNT(*), MAX(id) FROM "large"'), [[70_000, 69_999]]);
});

pageTest("a server path is previewed, also compressed", async (page, open) => {
  const file = join(tmpdir(), "nearby.csv.gz");
  await open("/load");
  await set(page, { "Server path": true, Paths: file });
  await button(page, "Read a sample").click();
  await page
    .getByRole("alert")
    .getByText(/nearby\.csv\.gz/)
    .waitFor();
  writeFileSync(file, gzipSync(CSV));
  await toPublish(page);
  await previewIs(page, [["2024-01-13 00:00:00", "Tromsø", "1.5"]]);
  await load(page);
  assert.deepEqual(await sqlRows("SELECT * FROM nearby"), [ROW]);
});

pageTest(
  "a URL and a bucket are read with their secrets, which the browser does not store",
  async (page, open) => {
    const logins = [`Basic ${btoa("me:hunter2")}`, "AWS4-HMAC-SHA256 Credential=KEYID/"];
    const server = createServer(({ headers }, response) => {
      const isKnown = logins.some((login) => headers.authorization?.startsWith(login));
      response
        .writeHead(isKnown ? 200 : 401, {
          "Content-Length": Buffer.byteLength(CSV),
          ETag: '"1"',
          "WWW-Authenticate": "Basic",
        })
        .end(CSV);
    });
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    const origin = `http://127.0.0.1:${server.address().port}`;
    const stored = () =>
      page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }, location.href]));

    await open("/load");
    await set(page, {
      URL: true,
      URLs: `${origin}/fetched.csv?signature=hunter2`,
      User: "me",
      Password: "hunter2",
    });
    await next(page, "Parse data");
    assert.doesNotMatch(await stored(), /hunter2/);
    await page.reload();
    await page.getByText("are not kept over a reload").waitFor();
    await goTo(page, "Connect");
    await set(page, { Password: "hunter2" });
    await toPublish(page);
    await load(page);
    assert.deepEqual(await sqlRows("SELECT * FROM fetched"), [ROW]);

    await open("/load");
    await set(page, { S3: true });
    await page.getByText("Endpoint and region").click();
    await set(page, {
      Endpoint: origin,
      Objects: "s3://logs/kept.csv",
      "Access key id": "KEYID",
      "Secret access key": "hunter2",
    });
    await button(page, "Read a sample").click();
    await eventually(async () => assert.equal((await cellsOf(page, "Preview")).length, 2));
    await screenshot(page, "load-s3");
    assert.doesNotMatch(await stored(), /hunter2|KEYID/);
    await toPublish(page);
    await load(page);
    assert.deepEqual(await sqlRows("SELECT * FROM kept"), [ROW]);
  },
);

// Last, since it turns access control on.
pageTest(
  "a writer may upload but not read the node's files, and a reader is told what it lacks",
  async (page, open) => {
    const issue = async (name, rights, by) =>
      (await api("POST", `/henge/v1/policy/tokens/${name}`, rights, by)).token;
    const root = await issue("root", { admin: ["*"] });
    const signIn = async (name, rights) => {
      await set(page, { Token: await issue(name, rights, root) });
      await page.keyboard.press("Enter");
    };
    await open("/load");
    await signIn("writer", { write: ["mine"] });
    await set(page, { "Server path": true, Paths: join(tmpdir(), "nearby.csv.gz") });
    await button(page, "Read a sample").click();
    await page.getByRole("alert").getByText("Ask an admin").waitFor();
    await set(page, { "Upload files": true });
    await chooseFiles(page, { "theirs.csv": CSV });
    await toPublish(page);
    await previewIs(page, [["2024-01-13 00:00:00", "Tromsø", "1.5"]]);
    await page.getByText("Your token may not write to this datasource.").waitFor();
    await set(page, { Datasource: "mine" });
    await button(page, "Start the load").click();
    await page.waitForURL(/#\/ingestion\/tasks\/./);
    await eventually(async () => {
      assert.deepEqual(
        await api("POST", "/druid/v2/sql", { query: "SELECT * FROM mine", resultFormat: "array" }, root),
        [ROW],
      );
    });

    await open("/");
    await page.getByText("There is no datasource that your token may read.").waitFor();
    await open("/load");
    await button(page, "Sign out").click();
    await signIn("reader", { read: ["*"] });
    await page.getByText("Your token may not load data.").waitFor();
  },
);
