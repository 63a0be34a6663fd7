// One Chromium tab under remote control: each line of input is [action, ...arguments],
// and each line of output {Value} or {Error}.

import { createInterface } from "node:readline";
import axe from "axe-core";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.argv[2],
  args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
const page = await browser.newPage({ viewport: { width: 1080, height: 690 } });
page.setDefaultTimeout(60_000);

const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`));
page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
page.on("request", (request) => /^(file:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || faults.push(request.url()));

const armed = () => page.locator('.choice[aria-disabled="false"]').first().waitFor();

const actions = {
  open: (url) => page.goto(url).then(() => null),
  reload: () => page.reload().then(() => null),
  sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
  evaluate: (script) => page.evaluate(script),
  async choose(key) {
    await armed();
    await page.waitForTimeout(600);
    await page.keyboard.press(key);
  },
  click: (name) => page.getByRole("button", { name }).click(),
  type: (text) => page.keyboard.type(text),
  press: (key) => page.keyboard.press(key),
  fill: (text) => page.getByRole("textbox").fill(text),
  faults: () => faults.join("\n"),
  // Returns the faults of accessibility in both colour schemes.
  async audit(screenshotPrefix) {
    await armed();
    await page.evaluate(axe.source);
    const found = [];
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      const { violations } = await page.evaluate("axe.run({preload: false})");
      found.push(...violations.map(({ id, nodes }) => `${colorScheme}: ${id}: ${nodes.map(({ html }) => html)}`));
      await page.screenshot({ path: `${screenshotPrefix}-${colorScheme}.png` });
    }
    return found.join("\n");
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [action, ...args] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ Value: String((await actions[action](...args)) ?? "") }));
  } catch (error) {
    console.log(JSON.stringify({ Error: `${error.message}\n${faults.join("\n")}\n${await page.innerText("body")}` }));
  }
}
await browser.close();
