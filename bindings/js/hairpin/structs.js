// The structs of `hairpin.h`. Fields are read and written in the order in which they stand here.
import { checkOptions, choose, flag, whole } from "./checks.js";

/** @import * as api from "./types.js" */
/** @import { Cursor } from "./core.js" */

export const POSE_SIZE = 56;
export const MAX_WHEELS = 8;
export const DRIVERS = /** @type {const} */ (["player", "computer"]);
const BODIES = /** @type {const} */ (["car", "prop", "platform", "wall", "ground"]);
const SHAPES = /** @type {const} */ (["box", "cone", "slab"]);
const STATUSES = /** @type {const} */ (["running", "finished", "retired"]);
const HIGHEST = 1e8;
const [STEER_BY_ANGLE, HOLD_GEAR, AUTOMATIC_GEAR] = [1, 2, 4];
const CONTROL_NAMES = ["throttle", "brake", "steer", "steerAngle", "handbrake", "clutch", "gear"];
const ZERO = [0, 0, 0];

export const INFO = {
  size: 72,
  /** @param {Cursor} at */
  read: (at) => ({
    time: at.double(),
    raceTime: at.double(),
    hz: at.double(),
    poseLag: at.double(),
    cars: at.int(),
    maxCars: at.int(),
    triggers: at.int(),
    maxTriggers: at.int(),
    props: at.int(),
    kinds: at.int(),
    raceCars: at.int(),
    laps: at.int(),
    finished: at.bool(),
    events: at.int(),
  }),
};

export const KIND = {
  size: 192,
  /** @param {Cursor} at */
  read(at) {
    const [size, centre, mass] = [at.vector(), at.vector(), at.double()];
    const [radii, widths] = [at.doubles(MAX_WHEELS), at.doubles(MAX_WHEELS)];
    const wheels = radii.slice(0, at.int()).map((radius, n) => ({ radius, width: widths[n] }));
    return { size, centre, mass, wheels, gears: at.int() };
  },
};

export const CAR = {
  size: 24,
  /** @param {Cursor} at */
  read: (at) => ({
    id: at.int(),
    kind: at.int(),
    driver: DRIVERS[at.int()],
    inRace: at.bool(),
    ghost: at.bool(),
    group: at.int(),
  }),
};

export const START = {
  size: 48,
  /** @type {(at: Cursor, start: api.Start) => void} */
  write(at, start) {
    checkOptions("a start", start, ["position", "heading", "speed", "ghost", "group"]);
    const { position, heading = 0, speed = 0, ghost = false, group = 0 } = start;
    const onMap = position?.length === 2;
    at.putDoubles("position", onMap ? [position[0], position[1], HIGHEST] : position);
    at.putDouble("heading", heading);
    at.putDouble("speed", speed);
    at.putInt("ghost", Number(flag("ghost", ghost)));
    at.putInt("group", group);
  },
};

export const CONTROLS = {
  size: 48,
  /** @type {(at: Cursor, controls: api.Controls) => void} */
  write(at, controls) {
    checkOptions("controls", controls, CONTROL_NAMES);
    const { throttle = 0, brake = 0, steer = 0, handbrake = 0, clutch = 0 } = controls;
    const { steerAngle, gear } = controls;
    const byAngle = steerAngle !== undefined;
    if (byAngle && steer !== 0) throw new TypeError("give steer or steerAngle, not both");
    const gearFlag = gear === undefined ? 0 : gear === "auto" ? AUTOMATIC_GEAR : HOLD_GEAR;
    at.putDouble("throttle", throttle);
    at.putDouble("brake", brake);
    at.putDouble(byAngle ? "steerAngle" : "steer", byAngle ? steerAngle : steer);
    at.putDouble("handbrake", handbrake);
    at.putDouble("clutch", clutch);
    at.putInt("flags", gearFlag | (byAngle ? STEER_BY_ANGLE : 0));
    at.putInt("gear", gearFlag === HOLD_GEAR ? whole("gear", gear) : 0);
  },
};

export const EFFECT = {
  size: 48,
  /** @type {(at: Cursor, effect: api.Effect) => void} */
  write(at, effect) {
    checkOptions("an effect", effect, ["seconds", "power", "grip", "drag", "push", "spin"]);
    const { seconds, power = 1, grip = 1, drag = 1, push = 0, spin = 0 } = effect;
    for (const [name, value] of Object.entries({ seconds, power, grip, drag, push, spin })) {
      at.putDouble(name, value);
    }
  },
};

export const PROP = {
  size: 88,
  /** @type {(at: Cursor) => api.Prop} */
  read: (at) => ({ ...at.pose(), size: at.vector(), id: at.int(), shape: SHAPES[at.int()] }),
};

export const STANDING = {
  size: 160,
  /** @param {Cursor} at */
  read: (at) => ({
    progress: at.double(),
    distance: at.double(),
    fractionDone: at.double(),
    speed: at.double(),
    lastLap: at.time(),
    bestLap: at.time(),
    currentLapTime: at.double(),
    delta: at.time(),
    totalTime: at.double(),
    penalty: at.double(),
    gap: at.time(),
    interval: at.time(),
    offTrackTime: at.double(),
    car: at.int(),
    rank: at.int(),
    status: STATUSES[at.int()],
    laps: at.int(),
    lapsBehind: at.int(),
    currentLapValid: at.bool(),
    offTrack: at.bool(),
    wrongWay: at.bool(),
    shortCut: at.bool(),
    inPits: at.bool(),
    pitStops: at.int(),
    contacts: at.int(),
    rescues: at.int(),
    reason: at.int(),
  }),
};

export const EVENT = {
  size: 80,
  /** @param {Cursor} at */
  read: (at) => ({ time: at.double(), values: at.doubles(8), kind: at.int(), car: at.int() }),
};

export const TRIGGER = {
  size: 104,
  names: ["position", "velocity", "radius", "size", "heading", "appeal", "enabled"],
  /** @param {Cursor} at */
  read: (at) => ({
    position: at.vector(),
    velocity: at.vector(),
    size: at.vector(),
    radius: at.double(),
    heading: at.double(),
    appeal: at.double(),
    id: at.int(),
    enabled: !at.bool(),
  }),
  /** @type {(at: Cursor, settings: api.TriggerSettings & { id?: number }) => void} */
  write(at, settings) {
    const { position, velocity = ZERO, size = ZERO, radius = 0 } = settings;
    const { heading = 0, appeal = 0, enabled = true, id = 0 } = settings;
    at.putDoubles("position", position);
    at.putDoubles("velocity", velocity);
    at.putDoubles("size", size);
    at.putDouble("radius", radius);
    at.putDouble("heading", heading);
    at.putDouble("appeal", appeal);
    at.putInt("id", id);
    at.putInt("enabled", Number(!flag("enabled", enabled)));
  },
};

export const RAY = {
  size: 64,
  /**
   * @param {Cursor} at
   * @param {Record<"origin" | "direction", ArrayLike<number>> & api.RayOptions} ray
   * @param {number} ignoredCar
   */
  write(at, { origin, direction, reach = 100, ignoreKinds = [] }, ignoredCar) {
    let ignored = 0;
    for (const kind of ignoreKinds) ignored |= 1 << choose("a kind of body", kind, BODIES);
    at.putDoubles("origin", origin);
    at.putDoubles("direction", direction);
    at.putDouble("reach", reach);
    at.putInt("ignore", ignoredCar);
    at.putInt("ignoreKinds", ignored);
  },
};

export const HIT = {
  size: 64,
  /** @param {Cursor} at */
  read: (at) => ({
    point: at.vector(),
    normal: at.vector(),
    distance: at.double(),
    kind: BODIES[at.int()],
    id: at.int(),
  }),
};
