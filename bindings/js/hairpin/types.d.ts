/**
 * hairpin's car physics, computer drivers and race rules, for Node and the browser.
 *
 * Units are SI, and angles are radians. Z is up, and a car faces its own +X with +Y to its left.
 * `scene.axes` gives an engine's own axes. What is returned is a copy, and yours to keep.
 *
 * A value of the wrong type, or a misspelt option, throws a `TypeError`. NaN, a number out of
 * range or an unknown name throws a `RangeError`. Any other refusal is a `HairpinError`.
 */
import type { CarReadings, EventValues, WheelReadings } from "./tables.js";

export type { CarReadings, WheelReadings };
export type Vector = [x: number, y: number, z: number];
export type Quaternion = [x: number, y: number, z: number, w: number];
export type Bytes = ArrayBuffer | ArrayBufferView;
/** Bytes, or the address of a file. In Node a string is a path, and in a browser a URL. */
export type Source = Bytes | URL | string;

/** Open a scene that Python saved. Each has its own memory, so any number may be open. */
export function openScene(
  source: Source,
  options?: {
    /** `hairpin.wasm`, if it isn't beside this module. */
    wasm?: Source | WebAssembly.Module;
  },
): Promise<Scene>;

export class HairpinError extends Error {
  /** The name in `hairpin.h`, such as "CORRUPT", "OTHER_BUILD" or "NO_SUCH_CAR". */
  readonly code: string;
}

/** A race, or a bare world. */
export interface Scene {
  /** Simulated seconds. */
  readonly time: number;
  /** Seconds since the start. It is negative in the countdown, and 0 with no race. */
  readonly raceTime: number;
  /** Steps in a simulated second. */
  readonly hz: number;
  /** Of the race, or 0 if it has no end. */
  readonly laps: number;
  /** Whether every car of the race has finished or retired. */
  readonly finished: boolean;
  /** The kinds of car that can be added. */
  readonly kinds: readonly Kind[];
  /** In order of id. A car is always the same object, so `===` compares them. */
  readonly cars: readonly Car[];
  /** In order of id. A trigger is always the same object. */
  readonly triggers: readonly Trigger[];

  /** Keep up with a game's frames, and return the steps taken. A frame counts for 0.25 s at most. */
  advance(frameSeconds: number): number;
  /** Take a step, or several. */
  step(count?: number): void;
  /** Step for that long, or until the race is finished. */
  run(seconds: number): void;

  /** Add a car. It isn't timed, but the computer drivers see it and it can be hit. */
  addCar(kind: Kind | string | number, start: Start): Car;
  /** Set many cars' controls in one call: the same for all, or one for each. */
  control(cars: readonly Car[], controls: Controls | readonly Controls[]): void;
  /** Where to draw many cars: seven numbers each, the position and then the orientation. */
  poses(cars?: readonly Car[], axes?: Axes): Float64Array;
  /** Where to draw the cones and boxes, and then the platforms. */
  props(): Prop[];

  /** A row for each car of the race, leader first. At the end these are its results. */
  standings(): Standing[];
  /** Take the events since the last call, oldest first. */
  takeEvents(): RaceEvent[];

  addTrigger(settings: TriggerSettings & { position: ArrayLike<number> }): Trigger;
  /** The first thing along a ray, or null. It passes through a body that it starts in. */
  raycast(
    origin: ArrayLike<number>,
    direction: ArrayLike<number>,
    options?: RayOptions,
  ): Hit | null;

  /** A copy of the time, the cars, props and triggers, the drivers and the timing. */
  snapshot(): Uint8Array;
  /** Go back to a snapshot of any scene that was opened from the same bytes. */
  restore(snapshot: Bytes): void;
  /** As `world.state_hash()` in Python. */
  stateHash(): string;

  /** "gltf" (for three.js), "godot", "unity", "unreal", "panda3d", "screen", or any that was saved. */
  axes(name: string): Axes;
  /** Let its memory go now, rather than when it is unreachable. Any later use throws. */
  close(): void;
}

export interface Pose {
  position: Vector;
  orientation: Quaternion;
}

/** One `CarSpec`. */
export interface Kind {
  readonly index: number;
  readonly name: string;
  /** The length, width and height of its body's box. */
  readonly size: Readonly<Vector>;
  /** Of that box, from the centre of mass and in the car's frame. */
  readonly centre: Readonly<Vector>;
  readonly mass: number;
  /** From front to rear, left before right. */
  readonly wheels: readonly { readonly radius: number; readonly width: number }[];
  /** How many forward gears it has. */
  readonly gears: number;
}

/** Where a car is to stand, settled on its springs. */
export interface Start {
  /** x and y, on the highest ground. A z chooses the nearest deck of a bridge instead. */
  position: ArrayLike<number>;
  /** 0 along +X, and positive to the left. */
  heading?: number;
  speed?: number;
  /** Whether it passes through cars and props. */
  ghost?: boolean;
  /** It meets only the cars and props with the same number. */
  group?: number;
}

/** Pedals run from 0 to 1, and `steer` from -1 (right) to 1. One that is left out is 0. */
export interface Controls {
  throttle?: number;
  brake?: number;
  steer?: number;
  /** The road wheels' mean angle, in place of `steer`. */
  steerAngle?: number;
  handbrake?: number;
  clutch?: number;
  /** -1 is reverse, and 0 is neutral. If it is left out, the last choice holds. */
  gear?: number | "auto";
}

export interface Effect {
  seconds: number;
  /** A factor, as are `grip` and `drag`. */
  power?: number;
  grip?: number;
  drag?: number;
  /** m/s² along its nose. */
  push?: number;
  /** rad/s to the left. */
  spin?: number;
}

/** Its readings are as of the last step. */
export interface Car extends CarReadings {
  readonly id: number;
  /** Its name in the race, or else "". */
  readonly name: string;
  readonly kind: Kind;
  /** False once it is removed, or after a restore from before it was added. */
  readonly exists: boolean;
  /** Whether it has a row in the standings. */
  readonly inRace: boolean;
  /** Whether it passes through cars and props, as it does once its race is over. */
  readonly ghost: boolean;
  /** Set it to take a car of the race over, or to hand it back. */
  driver: "player" | "computer";
  /** Where to draw its centre of mass. After `advance`, this lies between the last two steps. */
  readonly pose: Pose;
  readonly wheels: readonly Wheel[];
  /** Of each lap that it has completed, oldest first. */
  readonly lapTimes: number[];

  /** They hold until they are changed. A computer driver overwrites them. */
  control(controls: Controls): void;
  /** Change how it drives for a while. Effects stack. */
  addEffect(effect: Effect): void;
  clearEffects(): void;
  /** Stand it on clear road, no further on than it had got; or, outside a race, upright. */
  rescue(): void;
  /** Stand it somewhere else, as new. */
  reset(start: Start): void;
  /** If it is in the race, it retires. */
  remove(): void;
}

export interface Wheel extends WheelReadings {
  /** Where to draw its hub, in the world: steered, and rolled about its own Y axis. */
  readonly pose: Pose;
}

export interface Prop extends Pose {
  /** Props count from 0, and so do platforms. */
  id: number;
  /** A platform is a slab, whose pose is of the middle of its top. */
  shape: "box" | "cone" | "slab";
  size: Vector;
}

/** Times are seconds, to the millisecond, or null where there is none yet. */
export interface Standing {
  car: Car;
  /** 1 for the leader. */
  rank: number;
  status: "running" | "finished" | "retired";
  /** Why it retired. */
  reason: string | null;
  /** How many it has completed. */
  laps: number;
  lapsBehind: number;
  /** Metres since the start line. It is negative on the grid. */
  progress: number;
  /** The same, to the millimetre and never negative. */
  distance: number;
  /** Of the race's distance, from 0 to 1. */
  fractionDone: number;
  speed: number;
  lastLap: number | null;
  bestLap: number | null;
  currentLapTime: number;
  currentLapValid: boolean;
  /** From its best lap, at this place. Negative is faster. */
  delta: number | null;
  /** With penalties. */
  totalTime: number;
  penalty: number;
  /** To the leader. */
  gap: number | null;
  /** To the car ahead. */
  interval: number | null;
  /** With any wheel off the road. */
  offTrackTime: number;
  offTrack: boolean;
  wrongWay: boolean;
  shortCut: boolean;
  inPits: boolean;
  pitStops: number;
  contacts: number;
  rescues: number;
}

/** A scene keeps 16,384. "events_lost" says how many more than that were left waiting. */
export type RaceEvent = { time: number; car: Car | null } & (
  EventValues | { kind: "events_lost"; count: number }
);

/** A trigger has a radius or a size, and not both. */
export interface TriggerSettings {
  /** Of its centre. A new one is a jump, which meets no car. */
  position?: ArrayLike<number>;
  /** It moves in a straight line, and meets the cars on its way. */
  velocity?: ArrayLike<number>;
  radius?: number;
  /** A box's length, width and height. */
  size?: ArrayLike<number>;
  heading?: number;
  /** Computer drivers seek it or shun it, as this goes from 1 to -1. */
  appeal?: number;
  /** While it is false, no car is inside it and drivers ignore it. */
  enabled?: boolean;
}

/** A sphere, or an upright box, that stops nothing. Cars' comings and goings are events. */
export interface Trigger {
  readonly id: number;
  /** The name that it was saved with, or else "". */
  readonly name: string;
  readonly exists: boolean;
  position: Readonly<Vector>;
  velocity: Readonly<Vector>;
  enabled: boolean;
  /** 0 for a box. */
  readonly radius: number;
  /** Zeros for a sphere. */
  readonly size: Readonly<Vector>;
  readonly heading: number;
  readonly appeal: number;
  change(settings: TriggerSettings): void;
  /** A car that is inside it gets no "trigger_exit". */
  remove(): void;
}

export type Body = "car" | "prop" | "platform" | "wall" | "ground";

export interface RayOptions {
  /** Metres: 100 unless given, and up to 100,000. */
  reach?: number;
  /** A car to pass through. */
  ignore?: Car;
  /** Kinds of body to pass through. */
  ignoreKinds?: readonly Body[];
}

export interface Hit {
  point: Vector;
  /** On the ray's side. */
  normal: Vector;
  distance: number;
  kind: Body;
  /** Among those of its kind, or -1 for the ground and a level's own mesh. */
  id: number;
  car: Car | null;
}

/** Converts to an engine's axes and units. */
export interface Axes {
  /** The same conversions, from the engine to hairpin. */
  readonly inverse: Axes;
  /** A place. */
  position(position: ArrayLike<number>): Vector;
  /** A velocity or an offset, which is turned and scaled. */
  vector(vector: ArrayLike<number>): Vector;
  /** A normal, which keeps its length. */
  direction(direction: ArrayLike<number>): Vector;
  /** An angular velocity, which reverses in a mirror. */
  spin(spin: ArrayLike<number>): Vector;
  /** Turns a model that faces as that engine's models do. */
  orientation(orientation: ArrayLike<number>): Quaternion;
  pose(pose: Pose): Pose;
}
