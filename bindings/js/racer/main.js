// A small racer: hairpin runs the race, and three.js draws it. With ?bot=1 it plays itself quickly.
import { openScene } from "../hairpin/index.js";
import { summary } from "../summary.js";
import { Hud, showMessage } from "./hud.js";
import { Keyboard } from "./keyboard.js";
import { View } from "./view.js";

const BOT_SECONDS = 10; // of the race, in each frame

async function main() {
  const bot = new URLSearchParams(location.search).get("bot") === "1";
  const scene = await openScene("race.scene");
  const me = scene.cars[scene.cars.length - 1]; // at the back of the grid
  const [view, hud, keyboard] = [await View.load(scene, "level.glb"), new Hud(), new Keyboard()];
  const grid = scene.snapshot();
  let reported = false;

  function start() {
    scene.restore(grid);
    scene.takeEvents();
    if (!bot) me.driver = "player";
    reported = false;
    hud.announce("");
    view.cutCamera();
  }

  /** @param {number} seconds */
  function frame(seconds) {
    if (me.driver === "player") me.control(keyboard.controls(me, seconds));
    if (bot) scene.run(BOT_SECONDS);
    else scene.advance(seconds);

    for (const event of scene.takeEvents()) {
      hud.hear(event, me);
      if (event.kind === "rescue" && event.car === me) view.cutCamera();
      if (event.kind === "finish" && event.car === me) me.driver = "computer";
    }
    view.draw(me, seconds);
    hud.draw(scene, me, seconds);
    if (scene.finished && !reported) {
      reported = true;
      dispatchEvent(new CustomEvent("hairpin:results", { detail: summary(scene) }));
    }
  }

  keyboard.onPress("KeyR", () => me.driver === "player" && scene.raceTime > 0 && me.rescue());
  keyboard.onPress("Enter", start);
  start();
  view.animate(frame);
}

main().catch((error) => {
  showMessage(String(error));
  throw error;
});
