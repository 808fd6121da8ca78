// Turns keys into a car's controls.
import { MathUtils } from "three";

/** @import { Car, Controls } from "../hairpin/index.js" */

const STEER_RATE = 5; // 1/s: a key is all or nothing, so the wheel follows it gradually
const HALF_LOCK_SPEED = 25; // m/s at which a key asks for half of the lock
const STANDSTILL = 0.5; // m/s

export class Keyboard {
  /** @type {Set<string>} */
  #held = new Set();
  #steer = 0;

  constructor() {
    addEventListener("keydown", (event) => this.#held.add(event.code));
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());
  }

  /**
   * @param {string} code
   * @param {() => void} action
   */
  onPress(code, action) {
    addEventListener("keydown", (event) => event.code === code && !event.repeat && action());
  }

  /**
   * Holding the brake at a standstill reverses.
   * @param {Car} car
   * @param {number} seconds
   * @returns {Controls}
   */
  controls(car, seconds) {
    const [up, down] = [this.#any("ArrowUp", "KeyW"), this.#any("ArrowDown", "KeyS")];
    const turn = this.#any("ArrowLeft", "KeyA") - this.#any("ArrowRight", "KeyD");
    const lock = 1 / (1 + car.speed / HALF_LOCK_SPEED);
    this.#steer = MathUtils.damp(this.#steer, turn * lock, STEER_RATE, seconds);
    const choosing = car.speed < STANDSTILL && up !== down;
    const reversing = choosing ? down > up : car.gear < 0;
    return {
      throttle: reversing ? down : up,
      brake: reversing ? up : down,
      steer: this.#steer,
      handbrake: this.#any("Space"),
      gear: reversing ? -1 : "auto",
    };
  }

  /** @param {string[]} codes */
  #any(...codes) {
    return Number(codes.some((code) => this.#held.has(code)));
  }
}
