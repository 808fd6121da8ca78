// Plain models, sized from the scene. Each faces +Z with +Y up, as a glTF model does.
import * as THREE from "three";

/** @import { Kind, Prop } from "../hairpin/index.js" */

// A car from the side, as shares of its box: from the tail (-0.5) and from the floor (0).
const BODY = [-0.49, 0, 0.48, 0, 0.5, 0.3, 0.44, 0.46, 0.2, 0.58, -0.48, 0.6, -0.5, 0.3];
const CABIN = [-0.36, 0.58, 0.21, 0.56, 0.04, 0.97, -0.22, 0.97];
const ROOF = [-0.23, 0.95, 0.05, 0.95, 0.03, 1, -0.21, 1];
const TAIL_LIGHT = [-0.505, 0.42, -0.48, 0.42, -0.48, 0.5, -0.5, 0.5];

const GRAIN = 64; // pixels across a texture of noise
const GRAIN_SIZE = 24; // m that it covers

/**
 * The level, on land that reaches the horizon. Plain ground gets a grain, which shows the speed.
 * @param {THREE.Object3D} level
 */
export function levelModel(level) {
  const greys = Array.from({ length: GRAIN ** 2 }, () => 215 + 40 * Math.random());
  const pixels = new Uint8Array(greys.flatMap((grey) => [grey, grey, grey, 255]));
  const grain = new THREE.DataTexture(pixels, GRAIN, GRAIN);
  grain.wrapS = grain.wrapT = THREE.RepeatWrapping;
  [grain.magFilter, grain.minFilter] = [THREE.LinearFilter, THREE.LinearMipmapLinearFilter];
  grain.anisotropy = 8;
  grain.generateMipmaps = grain.needsUpdate = true;
  level.traverse((part) => {
    part.receiveShadow = true;
    if (!(part instanceof THREE.Mesh) || part.material.map) return;
    const corners = part.geometry.getAttribute("position");
    const onMap = Array.from({ length: corners.count }, (_, n) => [
      corners.getX(n),
      corners.getZ(n),
    ]);
    const uv = onMap.flat().map((metres) => metres / GRAIN_SIZE);
    part.geometry.setAttribute("uv", new THREE.Float32BufferAttribute(uv, 2));
    part.material = Object.assign(part.material.clone(), { map: grain });
  });
  const bounds = new THREE.Box3().setFromObject(level);
  const land = mesh(new THREE.CircleGeometry(20_000).rotateX(-Math.PI / 2), 0x6f9455);
  bounds.getCenter(land.position).setY(bounds.min.y - 2);
  return new THREE.Group().add(level, land);
}

/**
 * Its origin is the centre of mass.
 * @param {Kind} kind
 * @param {THREE.Color} colour
 */
export function carModel({ size: [length, width, height], centre }, colour) {
  const box = new THREE.Group().add(
    extruded(BODY, 0.88, colour),
    extruded(CABIN, 0.74, 0x141c28),
    extruded(ROOF, 0.76, colour),
    extruded(TAIL_LIGHT, 0.8, 0xd01010),
  );
  box.scale.set(width, height, length);
  box.position.set(centre[1], centre[2] - height / 2, centre[0]);
  return new THREE.Group().add(box);
}

/** @param {Kind["wheels"][number]} wheel */
export function wheelModel({ radius, width }) {
  const tyre = new THREE.CylinderGeometry(radius, radius, width, 20).rotateZ(Math.PI / 2);
  const spoke = new THREE.BoxGeometry(1.04 * width, 1.3 * radius, 0.3 * radius);
  return new THREE.Group().add(mesh(tyre, 0x151515), mesh(spoke, 0xc0c4c8));
}

/** @param {Prop} prop */
export function propModel({ shape, size: [length, width, height] }) {
  if (shape === "cone") {
    // A cone's centre of mass is a quarter of the way up.
    return mesh(
      new THREE.ConeGeometry(width / 2, height, 12).translate(0, height / 4, 0),
      0xff6a10,
    );
  }
  const box = new THREE.BoxGeometry(width, height, length);
  return mesh(shape === "slab" ? box.translate(0, -height / 2, 0) : box, 0xb08850);
}

/**
 * @param {number[]} outline pairs of numbers: along the car, and up
 * @param {number} width
 * @param {THREE.ColorRepresentation} colour
 */
function extruded(outline, width, colour) {
  const points = Array.from({ length: outline.length / 2 }, (_, n) =>
    new THREE.Vector2().fromArray(outline, 2 * n),
  );
  const options = { depth: width, bevelEnabled: false };
  const solid = new THREE.ExtrudeGeometry(new THREE.Shape(points), options);
  return mesh(solid.translate(0, 0, -width / 2).rotateY(-Math.PI / 2), colour);
}

/**
 * @param {THREE.BufferGeometry} geometry
 * @param {THREE.ColorRepresentation} color
 */
function mesh(geometry, color) {
  return new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ color, roughness: 0.5 }));
}
