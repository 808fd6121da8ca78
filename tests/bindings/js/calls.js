// The calls of test_calls.py. It runs in an export's folder, and prints what it saw.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { HairpinError, openScene } from "./hairpin/index.js";
import { CAR_READINGS, WHEEL_READINGS } from "./hairpin/tables.js";

const [path, x, y] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];
const bytes = readFileSync(path);
const [scene, twin] = await Promise.all([openScene(path), openScene(bytes)]);
const refusal = (code) => (error) => error instanceof HairpinError && error.code === code;
const pick = (from, table) =>
  Object.fromEntries(["pose", ...Object.keys(table)].map((name) => [name, from[name]]));
const withIds = (row) =>
  Object.fromEntries(Object.entries(row).map(([name, value]) => [name, value?.id ?? value]));

const [me, seen] = [scene.cars[3], {}];
me.driver = "player";
me.control({ throttle: 0.8, steer: 0.01, gear: "auto" });
const truck = scene.addCar(scene.kinds[1].name, { position: [x, y], heading: 0.5, speed: 3 });
scene.control([truck], { throttle: 0.3, steerAngle: 0.1, gear: 1 });
const box = { size: [30, 4, 5], heading: me.heading, appeal: 0.5 };
const pad = scene.addTrigger({ position: me.position, ...box });
scene.step(500);
me.addEffect({ seconds: 9, power: 1.5, grip: 1.1, drag: 0.9, push: 1, spin: 0.01 });
for (let n = 0; n < 200; n++) scene.advance(1 / 70);
[seen.hash, seen.time] = [scene.stateHash(), scene.time];
seen.cars = [me, truck].map((car) => ({
  ...pick(car, CAR_READINGS),
  wheels: car.wheels.map((wheel) => pick(wheel, WHEEL_READINGS)),
}));
const events = scene.takeEvents();
seen.events = events.map(withIds);
seen.standings = scene.standings().map(withIds);
seen.props = scene.props().map((prop) => ({ shape: prop.shape, pose: prop }));
const [above, down] = [truck.position.with(2, truck.position[2] + 10), [0, 0, -2]];
const hits = [scene.raycast(above, down), scene.raycast(above, down, { ignore: truck })];
seen.hits = hits.map(withIds);
const [unreal, godot] = [scene.axes("unreal"), scene.axes("godot")];
seen.converted = ["position", "vector", "direction", "spin"].map((name) => unreal[name]([1, 2, 3]));
seen.converted.push(unreal.inverse.position([1, 2, 3]));
seen.godot = godot.pose(me.pose);

assert.deepEqual([me.name, me.driver, me.inRace, me.ghost], ["Zoë", "player", true, false]);
assert.deepEqual([truck.name, truck.inRace, truck.kind], ["", false, scene.kinds[1]]);
assert.equal(truck.wheels.length, 6);
assert.ok(hits[0].car === truck && hits[1].car === null);
assert.equal(scene.raycast(above, down, { ignoreKinds: ["car", "ground"] }), null);
assert.ok(events.some((event) => event.car === me && event.trigger === pad));
assert.deepEqual(scene.takeEvents(), []);
assert.ok(scene.triggers[0].name === "ring" && scene.triggers[1] === pad);
assert.deepEqual([...scene.poses([truck, me], godot).slice(7)], Object.values(seen.godot).flat());

// No bad call changes anything.
const snapshot = scene.snapshot();
const flipped = (data) => data.with(data.length >> 1, data[data.length >> 1] ^ 1);
for (const [error, ...calls] of [
  [
    RangeError,
    () => me.control({ throttle: NaN }),
    () => me.control({ gear: NaN }),
    () => me.control({ gear: 99 }),
    () => me.addEffect({ seconds: -1 }),
    () => (me.driver = "robot"),
    () => scene.advance(Infinity),
    () => scene.step(NaN),
    () => scene.step(2 ** 32 + 1),
    () => scene.step(-1),
    () => scene.run(-1),
    () => scene.addCar(7, { position: [x, y] }),
    () => scene.addCar("tank", { position: [x, y] }),
    () => scene.addTrigger({ position: [0, 0, 0] }),
    () => scene.control([me, truck], [{}]),
    () => scene.raycast(above, [0, 0, 0]),
    () => scene.axes("blender"),
    () => (pad.position = [0, NaN, 0]),
  ],
  [
    TypeError,
    () => me.control({ throtle: 1 }),
    () => me.control({ throttle: "1" }),
    () => me.control({ steer: 1, steerAngle: 0.1 }),
    () => scene.advance(),
    () => scene.control([twin.cars[0]], {}),
    () => scene.poses([undefined]),
    () => scene.poses([me], twin.axes("gltf")),
    () => scene.restore("bytes"),
    () => godot.position([1, 2]),
    () => (pad.position[0] = 1),
  ],
  [refusal("NO_GROUND"), () => scene.addCar(0, { position: [9e4, 9e4] })],
  [refusal("CUT_SHORT"), () => scene.restore(snapshot.subarray(0, 500))],
  [refusal("CORRUPT"), () => scene.restore(flipped(snapshot))],
]) {
  for (const call of calls) assert.throws(call, error, String(call));
}
await assert.rejects(openScene(bytes.subarray(0, 5000)), refusal("CUT_SHORT"));
await assert.rejects(openScene(flipped(new Uint8Array(bytes))), refusal("CORRUPT"));
await assert.rejects(openScene("level.glb"), refusal("WRONG_FORMAT"));
await assert.rejects(openScene("missing.scene"), { code: "ENOENT" });
await assert.rejects(openScene(undefined), TypeError);
// This one makes the memory grow, which detaches every view of it.
assert.throws(() => scene.restore(new Uint8Array(200e6)), refusal("WRONG_FORMAT"));
assert.equal(scene.stateHash(), seen.hash);

me.clearEffects();
me.rescue();
truck.reset({ position: [x, y], heading: 1 });
pad.position = [x, y, 0];
pad.velocity = [1, 0, 0];
scene.step(60);
truck.remove();
pad.remove();
scene.step(60);
seen.lastHash = scene.stateHash();

assert.ok(!truck.exists && !pad.exists);
assert.throws(() => truck.speed, refusal("NO_SUCH_CAR"));
assert.throws(() => pad.enabled, refusal("NO_SUCH_TRIGGER"));
assert.equal(twin.time, 0);
for (const one of [scene, twin]) {
  one.restore(snapshot);
  assert.equal(one.stateHash(), seen.hash);
}
assert.ok(truck.exists && pad.exists);
scene.close();
for (const call of [() => scene.step(), () => me.speed, () => me.kind, () => pad.radius]) {
  assert.throws(call, refusal("NOT_OPEN"));
}
twin.step();
console.log(JSON.stringify(seen));
