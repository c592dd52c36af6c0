import { spawn } from "node:child_process";
import { once } from "node:events";

/** Starts the `eggladder` on the PATH, on a free port. */
export async function serve() {
  const process = spawn("eggladder", ["serve", "--listen", "127.0.0.1:0"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [announcement] = await once(process.stdout, "data");
  return { url: /open (\S+)/.exec(announcement)[1], stop: () => process.kill("SIGKILL") };
}
