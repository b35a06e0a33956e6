// Runs Firefox or Chromium for drivers.py: a JSON command per line in, a JSON reply per line out.
import { createInterface } from "node:readline";

import puppeteer from "puppeteer-core";

const browser = await puppeteer.launch(JSON.parse(process.argv[2]));
const page = await browser.newPage();

const commands = {
  goto: (url) => page.goto(url).then(() => null),
  reload: () => page.reload().then(() => null),
  evaluate: (expression) => page.evaluate(expression),
  click: async (expression) => (await page.evaluateHandle(expression)).click(),
  type: async (expression, text) => (await page.evaluateHandle(expression)).type(text),
  upload: async (expression, path) => (await page.evaluateHandle(expression)).uploadFile(path),
  async wheel(expression, deltaY) {
    await (await page.evaluateHandle(expression)).hover();
    await page.mouse.wheel({ deltaY });
  },
  escape: () => page.keyboard.press("Escape"),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...values] = JSON.parse(line);
  const reply = await commands[name](...values).then(
    (value) => ({ value: value ?? null }),
    (error) => ({ error: String(error) }),
  );
  console.log(JSON.stringify(reply));
}
await browser.close();
