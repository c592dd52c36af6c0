// Runs tests on the page, in the browser that BROWSER names: chromium, or firefox by WebDriver BiDi.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, firefox } from "playwright-core";
import { proxyTo } from "./proxy.js";
import { serve } from "./server.js";

export const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true };
export const isFirefox = process.env.BROWSER === "firefox";

const PATIENCE_MILLIS = Number(process.env.TIMEOUT ?? 30_000);

const server = await serve();
const folder = await mkdtemp(join(tmpdir(), "eggladder-page-"));
const downloadsPath = join(folder, "downloads");
const browser = isFirefox
  ? await firefox.launch({
      downloadsPath,
      channel: "moz-firefox",
      executablePath: "/usr/bin/firefox-esr",
      firefoxUserPrefs: { "ui.prefersReducedMotion": 1, "dom.events.testing.asyncClipboard": true },
    })
  : await chromium.launch({ downloadsPath, executablePath: "/usr/bin/chromium" });
after(async () => {
  await browser.close();
  server.stop();
  await rm(folder, { recursive: true });
});

/** The part of an address that opens a screen with this state. */
export const link = (screen, state) =>
  `#${screen}?${encodeURIComponent(JSON.stringify({ version: 3, ...state }))}`;

let files = 0;
const newPath = (name) => join(folder, `${++files}-${name}`);

/** Writes a file, and gives its path. */
export async function fileOf(name, content) {
  const path = newPath(name);
  await writeFile(path, content);
  return path;
}

/** Waits for one whole file among the downloads, and moves it out. Firefox sends no event for it. */
async function takeDownload() {
  for (const deadline = Date.now() + PATIENCE_MILLIS; Date.now() < deadline; await sleep(50)) {
    const names = await readdir(downloadsPath);
    if (names.length !== 1 || /\.(part|crdownload)$/.test(names[0])) continue;
    const download = join(downloadsPath, names[0]);
    if ((await stat(download)).size === 0) continue;
    const path = newPath(names[0]);
    await rename(download, path);
    return path;
  }
  assert.fail(`the downloads are not one file: ${await readdir(downloadsPath)}`);
}

/** What a user does with a page, and sees on it. */
function userOf(page, proxy) {
  const screen = page.locator("section:not([hidden])");
  const field = (name) => screen.locator(`[name=${name}]`);
  const button = (name) => page.getByRole("button", { name, exact: true });
  /** Opens the fold that a control is in. */
  const unfold = async (control) => {
    await control.evaluate((element) => {
      const fold = element.closest("details");
      if (fold && !fold.open) fold.querySelector("summary").click();
    });
    return control;
  };
  const press = async (name) => {
    const anywhere = page.getByRole("button", { name, exact: true, includeHidden: true });
    const folded = anywhere.and(screen.locator("details button"));
    if (await folded.count()) await unfold(folded);
    await button(name).click();
  };
  const shows = async (selector, text) => {
    const current = page.locator(selector).and(page.locator(":not([aria-busy])"));
    try {
      await current.filter({ hasText: text }).first().waitFor({ state: "attached" });
      await (await unfold(current.first())).waitFor();
    } catch (cause) {
      const texts = await page.locator(`${selector}, .refusal`).allTextContents();
      throw new Error(`${selector} does not show ${text}: ${JSON.stringify(texts)}`, { cause });
    }
  };
  return {
    page,
    field,
    button,
    shows,
    texts: (selector) => page.locator(selector).allTextContents(),
    press,
    unfold,
    /** Waits until all of an element is in view, with nothing over it. */
    sees: (selector) =>
      page.waitForFunction((selector) => {
        const element = document.querySelector(selector);
        const { left, right, top, bottom } = element?.getBoundingClientRect() ?? {};
        const isOnTop = (y) => element.contains(document.elementFromPoint((left + right) / 2, y));
        return bottom > top && isOnTop(top + 2) && isOnTop(bottom - 2);
      }, selector),
    /** Waits for a refusal beside a field, and gives its words. */
    refusalAt: (name) => screen.locator(`label:has([name=${name}]) .refusal`).textContent(),
    async fill(values) {
      for (const [name, value] of Object.entries(values)) {
        const input = await unfold(field(name));
        await input.focus();
        const type = await input.evaluate((element) => element.type);
        if (type === "checkbox") await input.setChecked(value);
        else if (type === "select-one") await input.selectOption(String(value));
        else await input.fill(value);
      }
    },
    /** Presses a button, and gives the path of the file that it saves. */
    async saved(name) {
      assert.deepEqual(await readdir(downloadsPath), [], "nothing else was saved");
      await press(name);
      return takeDownload();
    },
    /** Runs the command that is shown for curl or grpcurl, but past the proxy, which has no HTTP/2. */
    async runCopied(tool) {
      const shown = await page.locator(`#${tool}`).textContent();
      const command = shown.replace(new URL(proxy.url).host, new URL(proxy.target).host);
      return JSON.parse(execSync(command, { stdio: "pipe" }));
    },
    stored: () => page.evaluate(() => Object.entries(localStorage).sort()),
  };
}

/** Runs a test on a fresh page, which must end with no script error and no breach of its policy. */
export function onPage(name, hash, body, { skip, ...options } = {}) {
  test(name, { skip }, async (t) => {
    await rm(downloadsPath, { recursive: true, force: true });
    await mkdir(downloadsPath);
    const proxy = await proxyTo(server.url);
    const context = await browser.newContext({
      viewport: { width: 1280, height: 900 },
      reducedMotion: "reduce",
      ...options,
    });
    t.after(async () => {
      await context.close();
      proxy.close();
    });
    const errors = [];
    const newTab = async (hash) => {
      const page = await context.newPage();
      page.setDefaultTimeout(PATIENCE_MILLIS);
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => {
        if (/Content.Security.Policy/.test(message.text())) errors.push(message.text());
      });
      await page.goto(proxy.url + hash);
      return userOf(page, proxy);
    };
    await body({ ...(await newTab(hash)), proxy, newTab });
    assert.deepEqual(errors, []);
  });
}
