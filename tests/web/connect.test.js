// npm's Connect client against the server, in each codec and version of HTTP.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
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
