// A car and its wheels: handles that read the scene whenever they are asked.
import { choose, wrongType } from "./checks.js";
import { HairpinError, Names } from "./core.js";
import { CAR, CONTROLS, DRIVERS, EFFECT, MAX_WHEELS, POSE_SIZE, START } from "./structs.js";
import { CAR_READINGS, WHEEL_READINGS } from "./tables.js";

/** @import * as api from "./types.js" */
/** @import { Core } from "./core.js" */
/** @import { ValueType } from "./tables.js" */
/** @typedef {(reading: number, type: ValueType) => unknown} Read */

const MOST_LAP_TIMES = 1000;
const ID_SIZE = 8; // an int32_t, and room to align the doubles after it

/** A scene's cars. It gives one object for each id. */
export class Cars {
  /** @type {Map<number, Car>} */
  #handles = new Map();
  /** @type {Map<number, ReturnType<typeof CAR.read>> | null} */
  #rows = null;

  /**
   * @param {Core} core
   * @param {readonly api.Kind[]} kinds
   */
  constructor(core, kinds) {
    this.core = core;
    this.kinds = kinds;
  }

  /** By id. */
  get rows() {
    const { core } = this;
    this.#rows ??= new Map(
      core.list("read_cars", core.info().cars, CAR).map((row) => [row.id, row]),
    );
    return this.#rows;
  }

  /** Call it whenever a row may have changed. */
  changed() {
    this.#rows = null;
  }

  /** @param {number} id */
  get(id) {
    const car = this.#handles.get(id) ?? new Car(this, id);
    this.#handles.set(id, car);
    return car;
  }

  /** @param {api.Car} car */
  idOf(car) {
    if (this.#handles.get(car?.id) !== car || !car) {
      throw wrongType("a car", "one of this scene's", car);
    }
    return car.id;
  }

  /**
   * Write cars' ids to the scratch, with room after them.
   * @param {readonly api.Car[]} cars
   * @param {number} room in bytes, for each car
   */
  withIds(cars, room) {
    if (!Array.isArray(cars)) throw wrongType("cars", "an array", cars);
    const at = this.core.scratch(cars.length * (ID_SIZE + room));
    const ids = at.address;
    for (const car of cars) at.putInt("id", this.idOf(car));
    at.skip(at.address % 8);
    return { ids, at };
  }

  /**
   * @param {readonly api.Car[]} cars
   * @param {api.Controls | readonly api.Controls[]} controls
   */
  control(cars, controls) {
    const { core } = this;
    const { ids, at } = this.withIds(cars, CONTROLS.size);
    const first = at.address;
    if (Array.isArray(controls)) {
      if (controls.length !== cars.length) {
        throw new RangeError(`there are ${cars.length} cars but ${controls.length} controls`);
      }
      for (const one of controls) CONTROLS.write(at, one);
    } else {
      const shared = /** @type {api.Controls} */ (controls);
      for (let n = 0; n < cars.length; n++) CONTROLS.write(at, shared);
    }
    core.check(core.c.hairpin_set_controls(core.scene, ids, cars.length, first));
  }

  /**
   * One reading of a car, or of one of its wheels.
   * @param {api.Car} car
   * @param {number} wheel 0 for the car's own
   * @param {number} reading
   * @param {ValueType} type
   */
  read(car, wheel, reading, type) {
    const { core } = this;
    const width = type === "vector" ? 3 : type === "quaternion" ? 4 : 1;
    const capacity = width * MAX_WHEELS;
    const { ids, at } = this.withIds([car], 8 * capacity);
    core.check(core.c.hairpin_read(core.scene, reading, ids, 1, at.address, capacity));
    at.skip(8 * width * wheel);
    if (width > 1) return at.doubles(width);
    const value = at.double();
    if (type === "surface") return value < 0 ? null : core.name(Names.SURFACES, value);
    return type === "boolean" ? value !== 0 : value;
  }
}

/**
 * A base class with a getter for each reading of a table.
 * @param {typeof CAR_READINGS} table
 * @returns {unknown}
 */
function withReadings(table) {
  return class Readings {
    #read;

    /** @param {Read} read */
    constructor(read) {
      this.#read = read;
    }

    static {
      for (const [name, [reading, type]] of Object.entries(table)) {
        Object.defineProperty(this.prototype, name, {
          get() {
            return /** @type {Readings} */ (this).#read(reading, type);
          },
        });
      }
    }
  };
}

const CarReadings = /** @type {new (read: Read) => api.CarReadings} */ (withReadings(CAR_READINGS));
const WheelReadings = /** @type {new (read: Read) => api.WheelReadings} */ (
  withReadings(WHEEL_READINGS)
);

/** @implements {api.Car} */
class Car extends CarReadings {
  #cars;
  #core;

  /**
   * @param {Cars} cars
   * @param {number} id
   */
  constructor(cars, id) {
    super((reading, type) => cars.read(this, 0, reading, type));
    this.#cars = cars;
    this.#core = cars.core;
    this.id = id;
    Object.defineProperty(this, "id", { writable: false });
  }

  get #row() {
    const row = this.#cars.rows.get(this.id);
    if (!row) throw new HairpinError("NO_SUCH_CAR", `car ${this.id} is no longer in the scene`);
    return row;
  }

  get name() {
    return this.#core.name(Names.CARS, this.id);
  }

  get kind() {
    return this.#cars.kinds[this.#row.kind];
  }

  get exists() {
    return this.#cars.rows.has(this.id);
  }

  get inRace() {
    return this.#row.inRace;
  }

  get ghost() {
    return this.#row.ghost;
  }

  get driver() {
    return this.#row.driver;
  }

  set driver(driver) {
    this.#change("set_driver", choose("driver", driver, DRIVERS));
  }

  /** @returns {api.Pose} */
  get pose() {
    const core = this.#core;
    const { ids, at } = this.#cars.withIds([this], POSE_SIZE);
    core.check(core.c.hairpin_read_poses(core.scene, ids, 1, at.address));
    return at.pose();
  }

  /** @returns {api.Wheel[]} */
  get wheels() {
    return this.kind.wheels.map((_, n) => new Wheel(this.#cars, this, n));
  }

  get lapTimes() {
    const core = this.#core;
    const out = core.scratch(8 * MOST_LAP_TIMES);
    const count = core.c.hairpin_read_lap_times(core.scene, this.id, out.address, MOST_LAP_TIMES);
    return out.doubles(core.check(count));
  }

  /** @param {api.Controls} controls */
  control(controls) {
    this.#cars.control([this], [controls]);
  }

  /** @param {api.Effect} effect */
  addEffect(effect) {
    this.#change("add_effect", this.#core.write(EFFECT, effect));
  }

  clearEffects() {
    this.#change("clear_effects");
  }

  rescue() {
    this.#change("rescue");
  }

  /** @param {api.Start} start */
  reset(start) {
    this.#change("reset_car", this.#core.write(START, start));
  }

  remove() {
    this.#change("remove_car");
  }

  /**
   * @param {string} name of a function that takes the scene and a car
   * @param {number[]} rest
   */
  #change(name, ...rest) {
    const core = this.#core;
    core.check(core.c[`hairpin_${name}`](core.scene, this.id, ...rest));
    this.#cars.changed();
  }
}

/** @implements {api.Wheel} */
class Wheel extends WheelReadings {
  #cars;
  #car;
  #index;

  /**
   * @param {Cars} cars
   * @param {api.Car} car
   * @param {number} index
   */
  constructor(cars, car, index) {
    super((reading, type) => cars.read(car, index, reading, type));
    this.#cars = cars;
    this.#car = car;
    this.#index = index;
  }

  get pose() {
    const { core } = this.#cars;
    const { ids, at } = this.#cars.withIds([this.#car], POSE_SIZE * MAX_WHEELS);
    core.check(core.c.hairpin_read_wheels(core.scene, ids, 1, at.address, MAX_WHEELS));
    at.skip(POSE_SIZE * this.#index);
    return at.pose();
  }
}
