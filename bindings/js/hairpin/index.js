// Loads the WebAssembly module, and opens scenes in it. types.d.ts documents every public name.
import { asBytes, checkOptions } from "./checks.js";
import { Core } from "./core.js";
import { Scene } from "./scene.js";

/** @import * as api from "./types.js" */

export { HairpinError } from "./core.js";

/** @type {Promise<WebAssembly.Module> | undefined} */
let ownModule;

/** @type {typeof api.openScene} */
export async function openScene(source, options = {}) {
  checkOptions("options", options, ["wasm"]);
  const [bytes, module] = await Promise.all([
    load("a scene", source),
    options.wasm === undefined ? compileOnce() : compile(options.wasm),
  ]);
  // An instance for each scene, so that its memory is freed with it and needs no allocator.
  return new Scene(new Core(await WebAssembly.instantiate(module), bytes));
}

function compileOnce() {
  // Bundlers know this form, and copy the file.
  ownModule ??= compile(new URL("./hairpin.wasm", import.meta.url)).catch((error) => {
    ownModule = undefined; // so that a failed download can be tried again
    throw error;
  });
  return ownModule;
}

/** @param {api.Source | WebAssembly.Module} source */
async function compile(source) {
  if (source instanceof WebAssembly.Module) return source;
  return WebAssembly.compile(await load("wasm", source));
}

/**
 * @param {string} name
 * @param {unknown} source
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
async function load(name, source) {
  if (typeof source !== "string" && !(source instanceof URL)) {
    return asBytes(name, source).slice(); // the caller may reuse them while we wait
  }
  // Not an import, which a bundler would try to follow.
  const files = globalThis.process?.getBuiltinModule?.("node:fs/promises");
  const address = String(source);
  if (files && !/^(https?|data|blob):/.test(address)) {
    return files.readFile(address.startsWith("file:") ? new URL(address) : address);
  }
  const response = await fetch(source);
  if (!response.ok) throw new Error(`${address} can't be loaded: HTTP ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
