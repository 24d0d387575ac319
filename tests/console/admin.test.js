// Signing in, tokens, rules and the audit log. Each test goes on from the one before.
const assert = require("node:assert/strict");
const { api, cellsOf, eventually, loadRows, pageTest, screenshot } = require("./browser.js");

const tokens = {};

async function signIn(page, token) {
  await page.getByLabel("Token", { exact: true }).fill(token);
  await page.keyboard.press("Enter");
}

async function issue(page, name, fields = {}) {
  await page.getByRole("button", { name: "New token" }).click();
  for (const [label, value] of Object.entries({ Name: name, ...fields })) {
    await page.getByRole("dialog").getByLabel(label, { exact: true }).fill(value);
  }
  await screenshot(page, "token-dialog");
  await page.getByRole("button", { name: "Create" }).click();
  tokens[name] = await page.getByRole("dialog", { name: "Copy the token" }).getByLabel("Token").inputValue();
  await page.getByRole("button", { name: "Done" }).click();
}

pageTest("the first token turns access control on, and its maker stays signed in", async (page, open) => {
  await loadRows("sales", [{ time: "2024-01-01" }]);
  await loadRows("payroll", [{ time: "2024-01-01" }]);
  await open("/admin");
  await page.getByText("Access control is off").waitFor();
  await issue(page, "root");
  await page.getByText("Signed in as root").waitFor();
  await issue(page, "analyst", { Read: "sales, web_*", Comment: "<b>dashboards</b>" });
  await eventually(async () => {
    const [analyst] = await cellsOf(page, "Tokens");
    assert.deepEqual(analyst.slice(0, 7), [
      "analyst",
      "sales, web_*",
      "",
      "",
      "",
      "never",
      "<b>dashboards</b>",
    ]);
  });
  await screenshot(page, "tokens");
});

pageTest(
  "signing in leads to the view that was asked for, with only what the token may see",
  async (page, open) => {
    await page.clock.install();
    await open("/admin");
    await signIn(page, "wrong");
    await page.getByRole("alert").getByText("not known").waitFor();
    await screenshot(page, "sign-in");
    await signIn(page, ` ${tokens.analyst} `);
    await page.getByRole("alert").getByText("Ask an admin").waitFor();
    const asked = [];
    page.on("request", (request) => request.url().includes("/policy/") && asked.push(request.url()));
    await Promise.all([page.waitForResponse("**/whoami"), page.clock.runFor(31_000)]);
    assert.deepEqual(asked, [], "what was refused is not asked for again");
    assert.equal(await page.getByRole("link", { name: /^(Admin|Cluster|Load data)$/ }).count(), 0);
    await page.getByRole("link", { name: "Home" }).click();
    await eventually(async () =>
      assert.deepEqual(
        (await cellsOf(page, "Datasources")).map(([name]) => name),
        ["sales"],
      ),
    );
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByRole("button", { name: "Sign in" }).waitFor();
  },
);

pageTest("a rule is made, refused with its cause, changed, audited and deleted", async (page, open) => {
  const count = () => api("POST", "/druid/v2/sql", { query: "SELECT COUNT(*) FROM sales" }, tokens.analyst);
  const save = async (rule) => {
    await page.getByLabel("Rule as JSON").fill(JSON.stringify(rule));
    await page.getByRole("button", { name: "Save" }).click();
  };
  await open("/admin/rules");
  await signIn(page, tokens.root);
  await page.getByRole("button", { name: "New blocking rule" }).click();
  await page.getByLabel("Name").fill("no-sales");
  await save({ dataSorces: ["sales"] });
  await page.getByRole("dialog").getByRole("alert").getByText("dataSorces").waitFor();
  await screenshot(page, "rule-dialog");
  await save({ dataSources: ["payroll"] });
  await page.getByRole("button", { name: "Edit no-sales" }).click();
  await count();
  await save({ dataSources: ["sales"] });
  await page.getByText('dataSources: ["sales"]').waitFor();
  await assert.rejects(count, /no-sales/);
  await screenshot(page, "rules");

  await page.getByRole("link", { name: "Audit log" }).click();
  await page.getByLabel("Kind").selectOption("change");
  await page.getByLabel("Caller").fill("root");
  await page.keyboard.press("Enter");
  await eventually(async () => {
    await page.getByRole("button", { name: "Refresh" }).click();
    const changes = (await cellsOf(page, "Audit log")).map((row) => `${row[3]}: ${row[4]}`);
    const put = "PUT /henge/v1/policy/blocks/no-sales";
    assert.deepEqual(changes.slice(0, 3), [`${put}: success`, `${put}: success`, `${put}: invalid`]);
  });
  await screenshot(page, "audit");
  await page.getByRole("button", { name: "Details" }).first().click();
  assert.match((await cellsOf(page, "Fields")).find(([name]) => name === "before")[1], /payroll/);
  await page.keyboard.press("Escape");

  await page.getByRole("link", { name: "Rules" }).click();
  await page.getByRole("button", { name: "Delete no-sales" }).click();
  await page.keyboard.press("Enter");
  await assert.rejects(count, /no-sales/, "Enter alone must not confirm");
  await page.getByRole("button", { name: "Delete no-sales" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await eventually(count);
});

pageTest("a revoked token's holder is signed out", async (page, open) => {
  await open("/");
  await signIn(page, tokens.analyst);
  await page.getByText("Signed in as analyst").waitFor();
  await api("DELETE", "/henge/v1/policy/tokens/analyst", undefined, tokens.root);
  await page.getByRole("button", { name: "Sign in" }).waitFor();
});
