import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

/** Starts the `eggladder` on the PATH, on a free port. */
export async function serve() {
  const process = spawn("eggladder", ["serve", "--listen", "127.0.0.1:0"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  for await (const line of createInterface(process.stdout)) {
    const url = /open (\S+)/.exec(line)?.[1];
    if (url) return { url, stop: () => process.kill("SIGKILL") };
  }
  throw new Error("the server ended before it gave its address");
}
