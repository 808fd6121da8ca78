// One scene in an instance of the module: its memory, its calls and their errors.
import { finite, whole, wrongType } from "./checks.js";
import { INFO } from "./structs.js";

/** @import { Pose, Quaternion, Vector } from "./types.js" */
/** @typedef {Record<`hairpin_${string}`, (...values: number[]) => number>} Functions */

const PAGE = 65_536;
const MOST_BYTES = 2 ** 31 - 1; // the library's sizes are int32_t
// `hairpin_error`, from -1 downwards.
const ERRORS = `NULL_POINTER BAD_NUMBER BUFFER_TOO_SMALL WRONG_FORMAT CUT_SHORT CORRUPT OTHER_BUILD
  OTHER_SCENE BAD_MEMORY NOT_OPEN NO_SUCH_CAR NO_SUCH_TRIGGER NO_SUCH_NAME NO_GROUND TOO_MANY_CARS
  TOO_MANY_TRIGGERS TOO_CROWDED NOT_IN_RACE NO_COMPUTER_DRIVER`.split(/\s+/);
/** `hairpin_table`. */
export const Names = { CARS: 0, KINDS: 1, TRIGGERS: 2, SURFACES: 3, TEXTS: 7, AXES: 8 };

export class HairpinError extends Error {
  name = "HairpinError";

  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** Above the module's own memory lies the scene, and above that the arguments of one call. */
export class Core {
  /** @type {{ functions: Functions, memory: WebAssembly.Memory, view: DataView } | null} */
  #instance;
  #scratch;

  /**
   * @param {WebAssembly.Instance} instance
   * @param {Uint8Array} bytes
   */
  constructor({ exports }, bytes) {
    const memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    const functions = /** @type {Functions} */ (exports);
    this.#instance = { functions, memory, view: new DataView(memory.buffer) };
    /** Its address, which is the first argument of every call. */
    this.scene = aligned(/** @type {WebAssembly.Global} */ (exports.__heap_base).value);
    this.#scratch = this.scene;
    const needed = this.check(functions.hairpin_memory_needed(this.put(bytes), bytes.length));
    this.#scratch += aligned(needed);
    this.check(functions.hairpin_open(this.scene, needed, this.put(bytes), bytes.length));
  }

  get #open() {
    if (!this.#instance) throw new HairpinError("NOT_OPEN", "the scene has been closed");
    return this.#instance;
  }

  /** The functions of `hairpin.h`. */
  get c() {
    return this.#open.functions;
  }

  info() {
    const out = this.scratch(INFO.size);
    this.check(this.c.hairpin_read_info(this.scene, out.address));
    return INFO.read(out);
  }

  close() {
    this.#instance = null;
  }

  /**
   * Throw for an error, and pass any other result on.
   * @param {number} result
   */
  check(result) {
    if (result >= 0) return result;
    const [code, message] = [ERRORS[-result - 1], this.text(this.c.hairpin_message(result))];
    throw code === "BAD_NUMBER" ? new RangeError(message) : new HairpinError(code, message);
  }

  /**
   * A cursor on at least `size` bytes for a call's arguments. It is good until the next is asked for.
   * @param {number} size
   */
  scratch(size) {
    const open = this.#open;
    const end = this.#scratch + size;
    if (end > MOST_BYTES) throw new RangeError("a scene and its arguments must fit in 2 GB");
    if (end > open.view.byteLength) {
      open.memory.grow(Math.ceil((end - open.view.byteLength) / PAGE));
      open.view = new DataView(open.memory.buffer); // growing detaches every older view
    }
    return new Cursor(open.view, this.#scratch);
  }

  /**
   * Copy bytes to the scratch, and return their address.
   * @param {Uint8Array} bytes
   */
  put(bytes) {
    const { address } = this.scratch(bytes.length);
    new Uint8Array(this.#open.memory.buffer).set(bytes, address);
    return address;
  }

  /**
   * @param {number} address
   * @param {number} size
   */
  copy(address, size) {
    return /** @type {ArrayBuffer} */ (this.#open.memory.buffer.slice(address, address + size));
  }

  /**
   * Write a struct to the scratch, and return its address.
   * @template T
   * @param {{ size: number, write: (cursor: Cursor, value: T) => void }} struct
   * @param {T} value
   */
  write(struct, value) {
    const at = this.scratch(struct.size);
    struct.write(at, value);
    return this.#scratch;
  }

  /**
   * Call a function that fills an array of structs, and decode each.
   * @template T
   * @param {string} name
   * @param {number} capacity
   * @param {{ size: number, read: (cursor: Cursor) => T }} struct
   */
  list(name, capacity, { size, read }) {
    const out = this.scratch(capacity * size);
    const length = this.check(this.c[`hairpin_${name}`](this.scene, out.address, capacity));
    return Array.from({ length }, () => read(out));
  }

  /** @param {number} address of UTF-8 that ends with a zero byte */
  text(address) {
    const bytes = new Uint8Array(this.#open.memory.buffer, address);
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  /**
   * @param {number} table one of `Names`
   * @param {number} index
   */
  name(table, index) {
    const address = this.c.hairpin_name(this.scene, table, index);
    return address ? this.text(address) : "";
  }

  /** @param {number} table */
  names(table) {
    const length = this.check(this.c.hairpin_count_names(this.scene, table));
    return Array.from({ length }, (_, index) => this.name(table, index));
  }
}

/** Reads or writes a struct's fields in order. No struct of the library has padding. */
export class Cursor {
  #view;

  /**
   * @param {DataView} view
   * @param {number} address
   */
  constructor(view, address) {
    this.#view = view;
    this.address = address;
  }

  /**
   * Move past some bytes, and return their address.
   * @param {number} size
   */
  skip(size) {
    this.address += size;
    return this.address - size;
  }

  double() {
    return this.#view.getFloat64(this.skip(8), true);
  }

  int() {
    return this.#view.getInt32(this.skip(4), true);
  }

  bool() {
    return this.int() !== 0;
  }

  /** The library gives NaN where there is no time. */
  time() {
    const seconds = this.double();
    return Number.isNaN(seconds) ? null : seconds;
  }

  /** @param {number} length */
  doubles(length) {
    return Array.from({ length }, () => this.double());
  }

  /** @returns {Vector} */
  vector() {
    return [this.double(), this.double(), this.double()];
  }

  /** @returns {Quaternion} */
  quaternion() {
    return [this.double(), this.double(), this.double(), this.double()];
  }

  /** @returns {Pose} */
  pose() {
    return { position: this.vector(), orientation: this.quaternion() };
  }

  /**
   * @param {string} name for an error's message
   * @param {unknown} value
   */
  putDouble(name, value) {
    this.#view.setFloat64(this.skip(8), finite(name, value), true);
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  putInt(name, value) {
    this.#view.setInt32(this.skip(4), whole(name, value), true);
  }

  /**
   * @param {string} name
   * @param {ArrayLike<number> | undefined} values
   * @param {number} length
   */
  putDoubles(name, values, length = 3) {
    if (values?.length !== length) throw wrongType(name, `${length} numbers`, values);
    for (let n = 0; n < length; n++) this.putDouble(name, values[n]);
  }
}

/** @param {number} size */
function aligned(size) {
  return Math.ceil(size / 16) * 16;
}
