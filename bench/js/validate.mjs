// Runs Khronos's validator on every .glb in a folder. NAME.glb may have only the errors that NAME.before.gltf has.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/** @typedef {{ code: string, severity: number, pointer?: string, message: string }} Message */
/** @type {{ validateBytes(bytes: Uint8Array, options: object): Promise<{ issues: { messages: Message[] } }> }} */
const validator = createRequire(import.meta.url)("gltf-validator");

/** @param {string} file */
async function errors(file) {
  const { issues } = await validator.validateBytes(readFileSync(file), { maxIssues: 0 });
  const found = issues.messages.filter(({ severity }) => severity === 0);
  return found.map(({ code, pointer, message }) => `${code} at ${pointer}: ${message}`);
}

const folder = process.argv[2];
const names = readdirSync(folder).filter((name) => name.endsWith(".glb"));
process.exitCode = names.length > 0 ? 0 : 1;
for (const name of names) {
  const source = join(folder, name.replace(/glb$/, "before.gltf"));
  const known = existsSync(source) ? await errors(source) : [];
  const added = (await errors(join(folder, name))).filter((error) => !known.includes(error));
  console.log([`${name}: ${added.length} errors`, ...added.slice(0, 10)].join("\n  "));
  if (added.length > 0) process.exitCode = 1;
}
