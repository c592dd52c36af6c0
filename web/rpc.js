// Calls the server by the Connect protocol, in JSON.

import { byId, show } from "./dom.js";

/** A message in ProtoJSON, where 64-bit numbers are strings. @typedef {Record<string, any>} Message */

/** After this long with no answer, Retry is offered. The wait goes on, as the call may only be slow. */
const PATIENCE_MILLIS = 5000;

/** A call that was refused, or input that could not be sent. */
export class Refusal extends Error {
  /** The server's name for the cause. */
  reason = "";
  /** Ways out, each under the words of its button. @type {Record<string, () => void>} */
  remedies = {};

  /** @param {string} message @param {string[]} paths The fields at fault, as `message` names them. */
  constructor(message, ...paths) {
    super(message);
    this.paths = paths;
  }

  /** @param {Message} error */
  static from(error) {
    const detail = (/** @type {string} */ type) =>
      /** @type {Message[]} */ (error.details ?? []).find((detail) => detail.type === type)?.debug;
    /** @type {Message[]} */
    const violations = detail("google.rpc.BadRequest")?.fieldViolations ?? [];
    const paths = violations.map((violation) => violation.field);
    const refusal = new Refusal(error.message ?? "The call failed.", ...paths);
    refusal.reason = detail("google.rpc.ErrorInfo")?.reason ?? "";
    return refusal;
  }
}

/** A call that got no answer, and may be made again. */
export class Unanswered extends Error {}

/** What is wrong, for each job that waits or has given up. @type {Map<AbortSignal, string>} */
const troubles = new Map();

/** Tells of a job's trouble until the job is cancelled. @param {AbortSignal} signal @param {string} [trouble] None once it is over. */
function report(signal, trouble) {
  if (trouble) {
    troubles.set(signal, trouble);
    signal.addEventListener("abort", () => report(signal), { once: true });
  } else if (!troubles.delete(signal)) return;
  byId("offline").hidden = troubles.size === 0;
  show("offline-text", [...troubles.values()].at(-1) ?? "");
}

/** @param {AbortSignal} signal @returns {never} */
function giveUp(signal, trouble = "The server has gone away. Start it again, and press Retry.") {
  signal.throwIfAborted();
  report(signal, trouble);
  throw new Unanswered(trouble);
}

/** @param {Message} error @param {AbortSignal} signal @returns {never} */
function fail(error, signal) {
  if (error.code === "unavailable") giveUp(signal, "The server is busy, or is stopping.");
  if (error.code === "deadline_exceeded") giveUp(signal, "The server ran out of time.");
  throw Refusal.from(error);
}

/** Waits on the network. @template T @param {Promise<T>} work @param {AbortSignal} signal */
async function online(work, signal) {
  const late = () => report(signal, "The server has not answered yet.");
  const timer = setTimeout(late, PATIENCE_MILLIS);
  const result = await work.finally(() => clearTimeout(timer)).catch(() => giveUp(signal));
  report(signal);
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
  if (!response.ok) fail(await online(response.json(), signal), signal);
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
      if (!value) giveUp(signal);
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
    else if (message.error) fail(message.error, signal);
    else return;
  }
}

/** One word of a shell command. @param {string} text */
export const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Shows a unary call as shell commands. @param {string} method @param {Message} request */
export function showCall(method, request) {
  const json = quoted(JSON.stringify(request));
  const isPlain = location.protocol === "http:";
  const address = `${location.hostname}:${location.port || (isPlain ? 80 : 443)}`;
  const path = `eggladder.v1.${method}`;
  show("grpcurl", `grpcurl ${isPlain ? "-plaintext " : ""}-d ${json} ${quoted(address)} ${path}`);
  show("curl", `curl --json ${json} ${quoted(new URL(path, location.href).href)}`);
}
