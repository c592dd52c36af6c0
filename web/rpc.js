// Calls the server by the Connect protocol, in JSON.

import { byId } from "./dom.js";

/** A message in ProtoJSON, where 64-bit numbers are strings. @typedef {Record<string, any>} Message */

/** A call that was refused, or input that could not be sent. `path` names the field at fault. */
export class Refusal extends Error {
  /** @param {string} message @param {string} path */
  constructor(message, path = "") {
    super(message);
    this.path = path;
  }

  /** @param {Message} error */
  static from(error) {
    const details = /** @type {Message[]} */ (error.details ?? []);
    const bad = details.find((detail) => detail.type === "google.rpc.BadRequest");
    return new Refusal(error.message ?? "The call failed.", bad?.debug.fieldViolations[0].field);
  }
}

export class Offline extends Error {}

/** Waits on the network. @template T @param {Promise<T>} work @param {AbortSignal} signal */
async function online(work, signal) {
  const result = await work.catch(() => {
    signal.throwIfAborted();
    throw new Offline();
  });
  // An answer that comes after its question has changed must go no further.
  signal.throwIfAborted();
  return result;
}

/** @param {string} method @param {string} type @param {BodyInit} body @param {AbortSignal} signal */
async function post(method, type, body, signal) {
  const sent = fetch(`eggladder.v1.${method}`, {
    method: "POST",
    headers: { "content-type": type },
    body,
    signal,
  });
  const response = await online(sent, signal);
  if (!response.ok) throw Refusal.from(await online(response.json(), signal));
  byId("offline").hidden = true;
  return response;
}

/** @param {string} method @param {Message} request @param {AbortSignal} signal @returns {Promise<Message>} */
export async function call(method, request, signal) {
  return online(
    (await post(method, "application/json", JSON.stringify(request), signal)).json(),
    signal,
  );
}

/**
 * The messages of a stream. They are read only as they are asked for, so a slow reader slows the server.
 * @param {string} method @param {Message} request @param {AbortSignal} signal @returns {AsyncGenerator<Message>}
 */
export async function* stream(method, request, signal) {
  const json = new TextEncoder().encode(JSON.stringify(request));
  const prefix = new DataView(new ArrayBuffer(5));
  prefix.setUint32(1, json.length);
  const response = await post(
    method,
    "application/connect+json",
    new Blob([prefix.buffer, json]),
    signal,
  );
  const reader = /** @type {ReadableStream<Uint8Array>} */ (response.body).getReader();
  let bytes = new Uint8Array();
  /** @param {number} length */
  const take = async (length) => {
    while (bytes.length < length) {
      const { value } = await online(reader.read(), signal);
      if (!value) throw new Offline();
      const joined = new Uint8Array(bytes.length + value.length);
      joined.set(bytes);
      joined.set(value, bytes.length);
      bytes = joined;
    }
    const taken = bytes.slice(0, length);
    bytes = bytes.subarray(length);
    return taken;
  };
  for (;;) {
    const head = new DataView((await take(5)).buffer);
    const message = JSON.parse(new TextDecoder().decode(await take(head.getUint32(1))));
    signal.throwIfAborted();
    if (head.getUint8(0) === 0) yield message;
    else if (message.error) throw Refusal.from(message.error);
    else return;
  }
}

/** Shows a unary call as shell commands. @param {string} method @param {Message} request */
export function showCall(method, request) {
  const quoted = (/** @type {string} */ text) => `'${text.replaceAll("'", "'\\''")}'`;
  const json = quoted(JSON.stringify(request));
  const isPlain = location.protocol === "http:";
  const address = `${location.hostname}:${location.port || (isPlain ? 80 : 443)}`;
  byId("grpcurl").textContent =
    `grpcurl ${isPlain ? "-plaintext " : ""}-d ${json} ${quoted(address)} eggladder.v1.${method}`;
  byId("curl").textContent =
    `curl --json ${json} ${quoted(new URL(`eggladder.v1.${method}`, location.href).href)}`;
}
