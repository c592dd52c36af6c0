// npm's Connect clients against the server, in each codec and version of HTTP.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema, anyUnpack } from "@bufbuild/protobuf/wkt";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { createConnectTransport as createWebTransport } from "@connectrpc/connect-web";
import { serve } from "./server.js";

const server = await serve();
after(server.stop);
const registry = createFileRegistry(
  fromBinary(FileDescriptorSetSchema, execFileSync("buf", ["build", "../..", "-o", "-"])),
);

for (const httpVersion of ["1.1", "2"]) {
  for (const useBinaryFormat of [false, true]) {
    test(`HTTP/${httpVersion}, ${useBinaryFormat ? "binary" : "JSON"}`, async () => {
      const transport = createConnectTransport({
        baseUrl: server.url,
        httpVersion,
        useBinaryFormat,
        idleConnectionTimeoutMs: 200,
      });
      const eggs = createClient(registry.getService("eggladder.v1.EggDrop"), transport);
      assert.equal((await eggs.minDrops({ eggs: 2, floors: 100n })).minDrops, 14n);
      const history = Array.from({ length: 9000 }, (_, index) => ({
        floor: BigInt(index + 1),
        outcome: 1,
      }));
      assert.equal((await eggs.nextDrop({ eggs: 1, floors: 9999n, history })).floor, 9001n);

      const read = async (request, options) => {
        const events = [];
        for await (const message of eggs.streamTable(request, options))
          events.push(message.event.case);
        return events;
      };
      assert.deepEqual(await read({ eggs: 2, floors: 5n }), ["row", "row", "summary"]);
      await assert.rejects(read({ eggs: 20, floors: 100_000_000n }, { timeoutMs: 100 }), {
        code: Code.DeadlineExceeded,
      });
      await assert.rejects(
        eggs.minDrops({}),
        (error) =>
          error.code === Code.InvalidArgument && error.details[1].type === "google.rpc.BadRequest",
      );
    });
  }
}

/** The types of an error's details, taken from the server's reflection as the API page says. */
function errorDetails() {
  const folder = mkdtempSync(join(tmpdir(), "eggladder-"));
  after(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "details.binpb");
  const { host } = new URL(server.url);
  const type = "google.rpc.ErrorInfo";
  execFileSync("grpcurl", ["-plaintext", "-protoset-out", file, host, "describe", type]);
  return createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync(file)));
}
const details = errorDetails();

for (const useHttpGet of [false, true]) {
  for (const useBinaryFormat of [false, true]) {
    const method = useHttpGet ? "GET" : "POST";
    test(`connect-web, ${method}, ${useBinaryFormat ? "binary" : "JSON"}`, async () => {
      const methods = new Set();
      const transport = createWebTransport({
        baseUrl: server.url,
        useHttpGet,
        useBinaryFormat,
        jsonOptions: { registry: details },
        fetch: (url, options) => {
          methods.add(options.method);
          return fetch(url, options);
        },
      });
      const eggs = createClient(registry.getService("eggladder.v1.EggDrop"), transport);
      const requests = [{ eggs: 2, floors: 100n }, { eggs: 2 }];
      const [good, bad] = (await eggs.batchMinDrops({ requests })).results;
      assert.equal(good.result.value.minDrops, 14n);
      assert.equal(anyUnpack(bad.result.value.details[0], details).reason, "MISSING_FIELD");
      await assert.rejects(eggs.minDrops({}), { code: Code.InvalidArgument });
      assert.deepEqual([...methods], [method]);

      const refused = eggs.streamTable({})[Symbol.asyncIterator]();
      await assert.rejects(refused.next(), { code: Code.InvalidArgument });
    });
  }
}
