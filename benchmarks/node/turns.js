// Steps every engine in short turns, and prints each one's rate and state at each. See node_speed.py.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

import { hairpin, jolt, rapier } from "./engines.js";

const folder = pathToFileURL(`${process.argv[2]}/`);
const [cars, warmUp, steps, turns] = process.argv.slice(3).map(Number);
const scene = { ...JSON.parse(readFileSync(new URL("scene.json", folder))), folder };
const MAKERS = {
  scene: [hairpin, "scene"],
  roadster: [hairpin, "roadster"],
  jolt: [jolt, "jolt-physics/wasm"],
  "jolt, SIMD": [jolt, "jolt-physics/wasm-multithread"], // its only build with SIMD
  rapier: [rapier, "@dimforge/rapier3d-compat"],
  "rapier, SIMD": [rapier, "@dimforge/rapier3d-simd-compat"],
};

/** Returns car-steps for each second of the process's CPU time. */
function drive(engine, first, count) {
  const script = scene.controls.slice(first, first + count);
  const start = process.cpuUsage();
  for (const controls of script) engine.step(controls[0], controls[1], controls[2]);
  const { user, system } = process.cpuUsage(start);
  return (cars * count * 1e6) / (user + system);
}

const engines = {};
for (const [label, [make, name]] of Object.entries(MAKERS)) {
  engines[label] = { rates: [], states: [], ...(await make(scene, cars, name)) };
  drive(engines[label], 0, warmUp);
}
for (let turn = 0; turn < turns; turn++) {
  for (const engine of Object.values(engines)) {
    engine.rates.push(drive(engine, warmUp + turn * steps, steps));
    engine.states.push(engine.state());
  }
}
// Jolt's pool of workers would keep the process alive.
process.stdout.write(JSON.stringify(engines), () => process.exit());
