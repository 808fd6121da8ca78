// Converts to an engine's axes and back. The library does the sums, as `hp.Axes` does.
import { wrongType } from "./checks.js";

/** @import * as api from "./types.js" */
/** @import { Core } from "./core.js" */

const [POSITION, VECTOR, DIRECTION, SPIN, ORIENTATION, POSE] = [0, 1, 2, 3, 4, 5];

/** @implements {api.Axes} */
export class Axes {
  #core;
  #index;
  #inverse;

  /**
   * @param {Core} core
   * @param {number} index among the scene's axes
   * @param {boolean} inverse
   */
  constructor(core, index, inverse) {
    this.#core = core;
    this.#index = index;
    this.#inverse = inverse;
  }

  /**
   * Convert poses where they lie in a scene's memory.
   * @param {unknown} axes
   * @param {Core} core
   * @param {number} address
   * @param {number} count
   */
  static convertPoses(axes, core, address, count) {
    if (!(axes instanceof Axes) || axes.#core !== core) {
      throw wrongType("axes", "from this scene's axes()", axes);
    }
    axes.#convertAt(POSE, address, count);
  }

  /** @returns {api.Axes} */
  get inverse() {
    return new Axes(this.#core, this.#index, !this.#inverse);
  }

  /** @param {ArrayLike<number>} position */
  position(position) {
    return this.#convert(POSITION, "position", position, 3).vector();
  }

  /** @param {ArrayLike<number>} vector */
  vector(vector) {
    return this.#convert(VECTOR, "vector", vector, 3).vector();
  }

  /** @param {ArrayLike<number>} direction */
  direction(direction) {
    return this.#convert(DIRECTION, "direction", direction, 3).vector();
  }

  /** @param {ArrayLike<number>} spin */
  spin(spin) {
    return this.#convert(SPIN, "spin", spin, 3).vector();
  }

  /** @param {ArrayLike<number>} orientation */
  orientation(orientation) {
    return this.#convert(ORIENTATION, "orientation", orientation, 4).quaternion();
  }

  /** @param {api.Pose} pose */
  pose({ position, orientation }) {
    return { position: this.position(position), orientation: this.orientation(orientation) };
  }

  /**
   * Returns a cursor on the result.
   * @param {number} quantity
   * @param {string} name
   * @param {ArrayLike<number>} numbers
   * @param {number} length
   */
  #convert(quantity, name, numbers, length) {
    this.#core.scratch(8 * length).putDoubles(name, numbers, length);
    const out = this.#core.scratch(8 * length);
    this.#convertAt(quantity, out.address, 1);
    return out;
  }

  /**
   * @param {number} quantity
   * @param {number} address
   * @param {number} count
   */
  #convertAt(quantity, address, count) {
    const [core, inverse] = [this.#core, Number(this.#inverse)];
    core.check(core.c.hairpin_convert(core.scene, this.#index, quantity, inverse, address, count));
  }
}
