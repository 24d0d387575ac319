// Waiting for what the views of datasources and ingestion show, and answering what they ask.
const assert = require("node:assert/strict");
const { api, cellsOf, eventually } = require("./browser.js");

/** Waits until the table has these rows, in the columns that are named by their places. */
function awaitCells(page, label, places, wanted) {
  return eventually(async () => {
    const rows = await cellsOf(page, label);
    assert.deepEqual(
      rows.map((row) => places.map((place) => row[place])),
      wanted,
    );
  });
}

function awaitFigure(page, label, wanted) {
  const figure = page.locator("dt").getByText(label, { exact: true }).locator("+ dd");
  return eventually(async () => assert.equal(await figure.innerText(), wanted));
}

function button(within, name) {
  return within.getByRole("button", { name, exact: true });
}

/** Says yes to the open dialog, and waits until that has worked. */
async function confirm(page, verb) {
  await button(page.getByRole("dialog"), verb).press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** Turns access control on, and signs in with a token that has these rights. */
async function signInWith(page, rights) {
  const root = await api("POST", "/henge/v1/policy/tokens/root", { admin: ["*"] });
  const { token } = await api("POST", "/henge/v1/policy/tokens/limited", rights, root.token);
  await page.reload();
  await page.getByLabel("Token", { exact: true }).fill(token);
  await page.keyboard.press("Enter");
}

module.exports = { awaitCells, awaitFigure, button, confirm, signInWith };
