// Makes a unary call, reads a stream and shows an error's field.

import { Buffer } from "node:buffer";
import { argv } from "node:process";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import googleProtos from "google-proto-files";

/**
 * @import { ProtoGrpcType as Eggs } from "./generated/egg_drop.js"
 * @import { ProtoGrpcType as Snakes } from "./generated/snakes_ladders.js"
 */

const files = ["eggladder/v1/egg_drop.proto", "eggladder/v1/snakes_ladders.proto"];
const includeDirs = ["proto"];
/** @type {unknown} */
const loaded = grpc.loadPackageDefinition(loadSync(files, { includeDirs, longs: String }));
const { v1 } = /** @type {Eggs & Snakes} */ (loaded).eggladder;

/**
 * The fields that a refusal names. Any other error is thrown again.
 * @param {grpc.ServiceError} error
 * @returns {{ field: string, description: string }[]}
 */
function violations(error) {
  const rpc = googleProtos.loadSync(googleProtos.getProtoPath("rpc/error_details.proto"));
  rpc.loadSync(googleProtos.getProtoPath("rpc/status.proto"));
  /** @type {(type: string, bytes: Buffer) => any} */
  const decode = (type, bytes) => rpc.lookupType(`google.rpc.${type}`).decode(bytes);
  for (const status of error.metadata.get("grpc-status-details-bin")) {
    for (const { type_url, value } of decode("Status", Buffer.from(status)).details) {
      if (type_url.endsWith(".BadRequest")) return decode("BadRequest", value).fieldViolations;
    }
  }
  throw error;
}

const address = argv[2] ?? "localhost:50051";
const eggs = new v1.EggDrop(address, grpc.credentials.createInsecure());
const snakes = new v1.SnakesLadders(address, grpc.credentials.createInsecure());
const minDrops = promisify(eggs.minDrops.bind(eggs));

const answer = await minDrops({ eggs: 2, floors: 100 });
console.log(`2 eggs and 100 floors take ${answer?.minDrops} drops`);

const levels = snakes.streamLevels({ board: { preset: "PRESET_CHUTES_AND_LADDERS" } });
for await (const { level, summary } of levels) {
  if (level) console.log(`level ${level.throws} holds ${level.squares.length}`);
  if (summary) console.log(`the shortest game takes ${summary.minThrows} throws`);
}

await minDrops({ eggs: 0, floors: 100 }).catch((error) => {
  for (const { field, description } of violations(error)) {
    console.log(`refused ${field}: ${description}`);
  }
});
eggs.close();
snakes.close();
