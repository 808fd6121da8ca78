// WebAssembly turns any value into a number, and NaN into the integer 0, so arguments are checked.

/**
 * @param {string} name
 * @param {unknown} value
 */
export function finite(name, value) {
  if (typeof value !== "number") throw wrongType(name, "a number", value);
  if (!Number.isFinite(value)) throw new RangeError(`${name} must be finite, not ${value}`);
  return value;
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function whole(name, value) {
  const number = finite(name, value);
  if ((number | 0) !== number) {
    throw new RangeError(`${name} must be a whole number of up to 31 bits, not ${number}`);
  }
  return number;
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function flag(name, value) {
  if (typeof value !== "boolean") throw wrongType(name, "true or false", value);
  return value;
}

/**
 * The index of a name.
 * @param {string} what
 * @param {unknown} name
 * @param {readonly unknown[]} names
 */
export function choose(what, name, names) {
  const index = names.indexOf(name);
  if (index < 0) {
    throw new RangeError(`${what} must be one of ${names.join(", ")}, not ${describe(name)}`);
  }
  return index;
}

/**
 * A misspelt option would otherwise be ignored.
 * @param {string} name
 * @param {unknown} options
 * @param {readonly string[]} known
 */
export function checkOptions(name, options, known) {
  if (typeof options !== "object" || options === null) throw wrongType(name, "an object", options);
  for (const key in options) {
    if (!known.includes(key)) {
      throw new TypeError(`${name} can have ${known.join(", ")}, but not ${describe(key)}`);
    }
  }
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function asBytes(name, value) {
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  if (!ArrayBuffer.isView(value)) throw wrongType(name, "bytes", value);
  return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
}

/**
 * @param {string} name
 * @param {string} wanted
 * @param {unknown} value
 */
export function wrongType(name, wanted, value) {
  return new TypeError(`${name} must be ${wanted}, not ${describe(value)}`);
}

/** @param {unknown} value */
function describe(value) {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (Array.isArray(value)) return `an array of ${value.length}`;
  return typeof value === "object" && value !== null ? "that object" : String(value);
}
