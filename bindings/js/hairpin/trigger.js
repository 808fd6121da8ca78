// A trigger: a handle that reads the scene whenever it is asked.
import { checkOptions } from "./checks.js";
import { Names } from "./core.js";
import { TRIGGER } from "./structs.js";

/** @import * as api from "./types.js" */
/** @import { Core } from "./core.js" */

/** @implements {api.Trigger} */
export class Trigger {
  #core;

  /**
   * @param {Core} core
   * @param {number} id
   */
  constructor(core, id) {
    this.#core = core;
    this.id = id;
    Object.freeze(this);
  }

  get #row() {
    const core = this.#core;
    const out = core.scratch(TRIGGER.size);
    core.check(core.c.hairpin_read_trigger(core.scene, this.id, out.address));
    return TRIGGER.read(out);
  }

  get name() {
    return this.#core.name(Names.TRIGGERS, this.id);
  }

  get exists() {
    const core = this.#core;
    return (
      core.c.hairpin_read_trigger(core.scene, this.id, core.scratch(TRIGGER.size).address) >= 0
    );
  }

  /** Frozen, since changing one number of a copy would do nothing. */
  get position() {
    return Object.freeze(this.#row.position);
  }

  set position(position) {
    this.change({ position });
  }

  get velocity() {
    return Object.freeze(this.#row.velocity);
  }

  set velocity(velocity) {
    this.change({ velocity });
  }

  get enabled() {
    return this.#row.enabled;
  }

  set enabled(enabled) {
    this.change({ enabled });
  }

  get radius() {
    return this.#row.radius;
  }

  get size() {
    return Object.freeze(this.#row.size);
  }

  get heading() {
    return this.#row.heading;
  }

  get appeal() {
    return this.#row.appeal;
  }

  /** @param {api.TriggerSettings} settings */
  change(settings) {
    checkOptions("a trigger", settings, TRIGGER.names);
    const core = this.#core;
    const given = Object.entries(settings).filter(([, value]) => value !== undefined);
    const changed = { ...this.#row, ...Object.fromEntries(given) };
    core.check(core.c.hairpin_set_trigger(core.scene, core.write(TRIGGER, changed)));
  }

  remove() {
    const core = this.#core;
    core.check(core.c.hairpin_remove_trigger(core.scene, this.id));
  }
}
