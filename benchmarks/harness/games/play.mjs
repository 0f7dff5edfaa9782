// node play.mjs NODE_MODULES BROWSER FOLDER: plays the files of FOLDER/jobs.json in three.js, and writes played.json.
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";

const [modules, executablePath, folder] = process.argv.slice(2);
const { chromium } = createRequire(join(modules, "x"))("playwright-core");
const roots = { three: join(modules, "three"), files: folder, page: fileURLToPath(new URL(".", import.meta.url)) };
const types = { ".js": "text/javascript", ".html": "text/html" };
const QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

const server = createServer(async (request, response) => {
  const [, root, ...rest] = normalize(decodeURIComponent(request.url)).split(/[\\/]/);
  const data = roots[root] && (await readFile(join(roots[root], ...rest)).catch(() => null));
  response.writeHead(data ? 200 : 404, { "content-type": types[extname(request.url)] ?? "application/octet-stream" });
  response.end(data || "");
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const browser = await chromium.launch({ executablePath, args: [...QUIET, "--enable-unsafe-swiftshader"] });
try {
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/page/player.html`);
  await page.waitForFunction("window.play");
  const played = {};
  for (const [file, names] of Object.entries(JSON.parse(await readFile(join(folder, "jobs.json"), "utf8"))))
    played[file] = await page.evaluate((job) => window.play(...job), [file, names]);
  await writeFile(join(folder, "played.json"), JSON.stringify(played));
} finally {
  await browser.close();
  server.close();
}
