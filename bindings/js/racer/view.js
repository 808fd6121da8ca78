// Draws the level, the cars and the props from a chase camera.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { carModel, levelModel, propModel, wheelModel } from "./models.js";

/** @import { Car, Pose, Scene } from "../hairpin/index.js" */

const SKY = 0x9cc8f0;
const SUN = new THREE.Vector3(40, 80, 30); // from the followed car
const SHADOW_REACH = 45; // m round that car
const CAMERA_RATE = 5; // 1/s at which it swings round behind the car

export class View {
  #scene;
  #axes;
  #cars;
  #props;
  #renderer;
  #world = new THREE.Scene();
  #camera = new THREE.PerspectiveCamera(60, 1, 0.5, 1500);
  #sun = new THREE.DirectionalLight(0xfff4e0, 2.4);
  /** @type {THREE.Vector3 | null} Level, and from the car to the camera. */
  #behind = null;

  /**
   * @param {Scene} scene
   * @param {string} levelUrl
   */
  static async load(scene, levelUrl) {
    return new View(scene, (await new GLTFLoader().loadAsync(levelUrl)).scene);
  }

  /**
   * @param {Scene} scene
   * @param {THREE.Object3D} level
   */
  constructor(scene, level) {
    this.#scene = scene;
    this.#axes = scene.axes("gltf"); // three.js has glTF's axes
    this.#cars = scene.cars.map((car) => ({
      car,
      body: carModel(car.kind, new THREE.Color().setHSL((car.id * 0.382) % 1, 0.8, 0.45)),
      wheels: car.kind.wheels.map(wheelModel),
    }));
    this.#props = scene.props().map(propModel);
    const moving = [...this.#cars.flatMap(({ body, wheels }) => [body, ...wheels]), ...this.#props];
    for (const model of moving) model.traverse((part) => (part.castShadow = true));

    const reach = SHADOW_REACH;
    Object.assign(this.#sun.shadow.camera, { left: -reach, right: reach });
    Object.assign(this.#sun.shadow.camera, { top: reach, bottom: -reach });
    this.#sun.shadow.mapSize.setScalar(2048);
    this.#sun.castShadow = true;
    this.#world.background = new THREE.Color(SKY);
    this.#world.fog = new THREE.Fog(SKY, 150, 900);
    this.#world.add(levelModel(level), ...moving, this.#sun, this.#sun.target);
    this.#world.add(new THREE.HemisphereLight(0xdfeeff, 0x556644, 1.6));

    const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.#renderer.shadowMap.enabled = true;
    addEventListener("resize", () => this.#resize());
    this.#resize();
  }

  /** @param {(seconds: number) => void} frame called before each picture, with the time since the last */
  animate(frame) {
    /** @type {number | undefined} */
    let before;
    this.#renderer.setAnimationLoop((now) => {
      frame(Math.max(now - (before ?? now), 0) / 1000);
      before = now;
    });
  }

  /** Put the camera straight behind the car, as after a jump. */
  cutCamera() {
    this.#behind = null;
  }

  /**
   * @param {Car} followed
   * @param {number} seconds
   */
  draw(followed, seconds) {
    for (const { car, body, wheels } of this.#cars) {
      this.#place(body, car.pose);
      car.wheels.forEach((wheel, n) => this.#place(wheels[n], wheel.pose));
      if (car === followed) this.#follow(body, car.kind.size[0], seconds);
    }
    this.#scene.props().forEach((prop, n) => this.#place(this.#props[n], prop));
    this.#renderer.render(this.#world, this.#camera);
  }

  /**
   * @param {THREE.Object3D} model
   * @param {Pose} pose
   */
  #place(model, pose) {
    const { position, orientation } = this.#axes.pose(pose);
    model.position.fromArray(position);
    model.quaternion.fromArray(orientation);
  }

  /**
   * @param {THREE.Object3D} body
   * @param {number} length
   * @param {number} seconds
   */
  #follow({ position, quaternion }, length, seconds) {
    const tail = new THREE.Vector3(0, 0, -1).applyQuaternion(quaternion).setY(0).normalize();
    this.#behind = (this.#behind ?? tail).lerp(tail, 1 - Math.exp(-CAMERA_RATE * seconds));
    const distance = 3 + length;
    this.#camera.position.copy(position).addScaledVector(this.#behind, distance);
    this.#camera.position.y += 0.42 * distance;
    this.#camera.lookAt(position.x, position.y + 0.2 * distance, position.z);
    this.#sun.position.copy(position).add(SUN);
    this.#sun.target.position.copy(position);
  }

  #resize() {
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.#renderer.setSize(innerWidth, innerHeight);
    this.#camera.aspect = innerWidth / innerHeight;
    this.#camera.updateProjectionMatrix();
  }
}
