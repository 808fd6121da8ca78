// Runs the race to its end, and prints what `hairpin race --json` does.
import { openScene } from "./hairpin/index.js";
import { summary } from "./summary.js";

const scene = await openScene(new URL("race.scene", import.meta.url));
while (!scene.finished) scene.run(60);
console.log(JSON.stringify(summary(scene), null, 2));
