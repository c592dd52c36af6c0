// Stands between a browser and the server, so that a test can hold calls back or cut them off.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, request as forward } from "node:http";
import { extname } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";

const TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".js": "text/javascript",
};

/** With FROM_DISK set, the page comes from web/, so that a change to it needs no build. */
async function sendFromDisk(path, response, serverUrl) {
  const name = path === "/" ? "/index.html" : path;
  const { headers } = await fetch(serverUrl, { method: "HEAD" });
  const content = await readFile(new URL(`../../web${name}`, import.meta.url));
  response.writeHead(200, {
    "content-type": `${TYPES[extname(name)]}; charset=utf-8`,
    "content-security-policy": headers.get("content-security-policy"),
  });
  response.end(content);
}

export async function proxyTo(serverUrl) {
  let held;
  /** Holds back the calls whose path or body has `text`. `arrived` tells of the first. */
  function hold(text, { afterFirstMessage = false } = {}) {
    const hold = { text, afterFirstMessage };
    const arrived = new Promise((resolve) => (hold.arrive = resolve));
    hold.released = new Promise((resolve) => (hold.release = resolve));
    held = hold;
    const letNewCallsPass = () => (held = undefined);
    const release = () => {
      letNewCallsPass();
      hold.release();
    };
    return { arrived, release, letNewCallsPass };
  }
  const proxy = {
    target: serverUrl,
    /** Each call's path and body. */
    calls: [],
    /** The same for those that the server refused. */
    refused: [],
    /** While this is set, every connection is dropped. */
    isDown: false,
    hold,
  };

  async function relay(request, response) {
    const { method, url, headers } = request;
    if (proxy.isDown) return response.destroy();
    if (method === "GET" && process.env.FROM_DISK) return sendFromDisk(url, response, serverUrl);
    const body = await buffer(request);
    proxy.calls.push(`${url} ${body}`);
    const hold = held && `${url} ${body}`.includes(held.text) ? held : undefined;
    hold?.arrive();
    if (!hold?.afterFirstMessage) await hold?.released;
    const call = forward(new URL(url, proxy.target), { method, headers, agent: false });
    response.on("close", () => call.destroy());
    call.on("error", () => response.destroy());
    const [answer] = await once(call.end(body), "response");
    if (answer.statusCode >= 400) proxy.refused.push(`${url} ${body}`);
    response.writeHead(answer.statusCode, answer.headers);
    if (!hold?.afterFirstMessage) return pipeline(answer, response);
    // A stream's message has a byte of flags, four of length, and then its text.
    const messages = await buffer(answer);
    const firstEnd = 5 + messages.readUInt32BE(1);
    response.write(messages.subarray(0, firstEnd));
    await hold.released;
    if (proxy.isDown) return response.destroy();
    response.end(messages.subarray(firstEnd));
  }

  const server = createServer((request, response) =>
    relay(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  proxy.url = `http://127.0.0.1:${server.address().port}/`;
  proxy.close = () => server.close().closeAllConnections();
  return proxy;
}
