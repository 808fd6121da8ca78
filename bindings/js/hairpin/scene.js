// A race or a bare world: its time, cars, standings, events, triggers, rays and snapshots.
import { Axes } from "./axes.js";
import { Cars } from "./car.js";
import { asBytes, checkOptions, choose, finite, whole } from "./checks.js";
import { Names } from "./core.js";
import { EVENT, HIT, KIND, POSE_SIZE, PROP, RAY, STANDING, START, TRIGGER } from "./structs.js";
import { EVENTS } from "./tables.js";
import { Trigger } from "./trigger.js";

/** @import * as api from "./types.js" */
/** @import { Core } from "./core.js" */
/** @import { ValueType } from "./tables.js" */

const HASH_SIZE = 65;
const MOST_STEPS = 2 ** 31 - 1;
/** @type {(typeof EVENTS)[number]} */
const EVENTS_LOST = ["events_lost", { count: "number" }];

/** @implements {api.Scene} */
export class Scene {
  #core;
  #cars;
  /** @type {Map<number, Trigger>} */
  #triggers = new Map();

  /** @param {Core} core */
  constructor(core) {
    const kinds = core.names(Names.KINDS).map((name, index) => {
      const out = core.scratch(KIND.size);
      core.check(core.c.hairpin_read_kind(core.scene, index, out.address));
      return Object.freeze({ index, name, ...KIND.read(out) });
    });
    this.#core = core;
    this.#cars = new Cars(core, Object.freeze(kinds));
  }

  get time() {
    return this.#core.info().time;
  }

  get raceTime() {
    return this.#core.info().raceTime;
  }

  get hz() {
    return this.#core.info().hz;
  }

  get laps() {
    return this.#core.info().laps;
  }

  get finished() {
    return this.#core.info().finished;
  }

  get kinds() {
    return this.#cars.kinds;
  }

  /** @returns {api.Car[]} */
  get cars() {
    return Array.from(this.#cars.rows.keys(), (id) => this.#cars.get(id));
  }

  get triggers() {
    const rows = this.#core.list("read_triggers", this.#core.info().triggers, TRIGGER);
    return rows.map(({ id }) => this.#trigger(id));
  }

  /** @param {number} frameSeconds */
  advance(frameSeconds) {
    const { c, scene } = this.#core;
    return this.#afterChange(c.hairpin_advance(scene, finite("frameSeconds", frameSeconds)));
  }

  step(count = 1) {
    const { c, scene } = this.#core;
    this.#afterChange(c.hairpin_step(scene, whole("count", count)));
  }

  /** @param {number} seconds */
  run(seconds) {
    const { c, scene } = this.#core;
    if (finite("seconds", seconds) < 0) throw new RangeError("seconds must not be negative");
    this.#afterChange(c.hairpin_run(scene, Math.min(Math.round(seconds * this.hz), MOST_STEPS)));
  }

  /**
   * @param {api.Kind | string | number} kind
   * @param {api.Start} start
   * @returns {api.Car}
   */
  addCar(kind, start) {
    const [core, kinds] = [this.#core, this.kinds];
    const field = typeof kind === "number" ? "index" : "name";
    const names = kinds.map((one) => one[field]);
    const own = kinds.findIndex((one) => one === kind);
    const index = own >= 0 ? own : choose("kind", kind, names);
    const id = core.c.hairpin_add_car(core.scene, index, core.write(START, start));
    return this.#cars.get(this.#afterChange(id));
  }

  /**
   * @param {readonly api.Car[]} cars
   * @param {api.Controls | readonly api.Controls[]} controls
   */
  control(cars, controls) {
    this.#cars.control(cars, controls);
  }

  /**
   * @param {readonly api.Car[]} cars
   * @param {api.Axes} [axes]
   */
  poses(cars = this.cars, axes) {
    const core = this.#core;
    const { ids, at } = this.#cars.withIds(cars, POSE_SIZE);
    core.check(core.c.hairpin_read_poses(core.scene, ids, cars.length, at.address));
    if (axes !== undefined) Axes.convertPoses(axes, core, at.address, cars.length);
    return new Float64Array(core.copy(at.address, cars.length * POSE_SIZE));
  }

  props() {
    return this.#core.list("read_props", this.#core.info().props, PROP);
  }

  /** @returns {api.Standing[]} */
  standings() {
    const core = this.#core;
    return core.list("read_standings", core.info().raceCars, STANDING).map((row) => ({
      ...row,
      car: this.#cars.get(row.car),
      reason: row.reason < 0 ? null : core.name(Names.TEXTS, row.reason),
    }));
  }

  takeEvents() {
    const room = this.#core.info().events + 1; // one more may say that some were lost
    return this.#core.list("read_events", room, EVENT).map(({ time, values, kind, car }) => {
      const [name, fields] = EVENTS[kind] ?? EVENTS_LOST;
      /** @type {Record<string, unknown>} */
      const event = { kind: name, time, car: this.#carOrNull(car) };
      for (const field in fields) event[field] = this.#takeValue(fields[field], values);
      return /** @type {api.RaceEvent} */ (event);
    });
  }

  /** @param {api.TriggerSettings} settings */
  addTrigger(settings) {
    const core = this.#core;
    checkOptions("a trigger", settings, TRIGGER.names);
    const id = core.c.hairpin_add_trigger(core.scene, core.write(TRIGGER, settings));
    return this.#trigger(core.check(id));
  }

  /**
   * @param {ArrayLike<number>} origin
   * @param {ArrayLike<number>} direction
   * @param {api.RayOptions} options
   */
  raycast(origin, direction, options = {}) {
    checkOptions("options", options, ["reach", "ignore", "ignoreKinds"]);
    const core = this.#core;
    const at = core.scratch(RAY.size + HIT.size);
    const ray = at.address;
    const ignored = options.ignore === undefined ? -1 : this.#cars.idOf(options.ignore);
    RAY.write(at, { origin, direction, ...options }, ignored);
    if (!core.check(core.c.hairpin_cast_ray(core.scene, ray, at.address))) return null;
    const hit = HIT.read(at);
    return { ...hit, car: hit.kind === "car" ? this.#carOrNull(hit.id) : null };
  }

  snapshot() {
    const core = this.#core;
    const room = core.check(core.c.hairpin_snapshot_size(core.scene));
    const { address } = core.scratch(room);
    const size = core.check(core.c.hairpin_snapshot(core.scene, address, room));
    return new Uint8Array(core.copy(address, size));
  }

  /** @param {api.Bytes} snapshot */
  restore(snapshot) {
    const [core, bytes] = [this.#core, asBytes("a snapshot", snapshot)];
    this.#afterChange(core.c.hairpin_restore(core.scene, core.put(bytes), bytes.length));
  }

  stateHash() {
    const core = this.#core;
    const { address } = core.scratch(HASH_SIZE);
    core.check(core.c.hairpin_state_hash(core.scene, address));
    return core.text(address);
  }

  /** @param {string} name */
  axes(name) {
    return new Axes(this.#core, choose("axes", name, this.#core.names(Names.AXES)), false);
  }

  close() {
    this.#core.close();
    this.#cars.changed();
  }

  /** @param {number} result of a call that may have changed the cars' rows, even if it failed */
  #afterChange(result) {
    this.#cars.changed();
    return this.#core.check(result);
  }

  /**
   * @param {number} id
   * @returns {api.Car | null}
   */
  #carOrNull(id) {
    return id < 0 ? null : this.#cars.get(id);
  }

  /** @param {number} id */
  #trigger(id) {
    const trigger = this.#triggers.get(id) ?? new Trigger(this.#core, id);
    this.#triggers.set(id, trigger);
    return trigger;
  }

  /**
   * Take the next of an event's values from the front of its numbers.
   * @param {ValueType} type
   * @param {number[]} numbers
   */
  #takeValue(type, numbers) {
    if (type === "vector") return numbers.splice(0, 3);
    const [value] = numbers.splice(0, 1);
    if (type === "car") return this.#carOrNull(value);
    if (type === "trigger") return this.#trigger(value);
    if (type === "text") return this.#core.name(Names.TEXTS, value);
    return type === "boolean" ? value !== 0 : value;
  }
}
