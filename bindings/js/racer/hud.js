// The lap counter, the standings, the speed and the messages, as text over the picture.

/** @import { Car, RaceEvent, Scene, Standing } from "../hairpin/index.js" */

const MOST_ROWS = 10;

export class Hud {
  #messageSeconds = 0;

  /**
   * @param {string} text
   * @param {number} seconds
   */
  announce(text, seconds = 2) {
    showMessage(text);
    this.#messageSeconds = seconds;
  }

  /**
   * @param {RaceEvent} event
   * @param {Car} me
   */
  hear(event, me) {
    if (event.kind === "countdown") this.announce(String(event.count));
    else if (event.kind === "start") this.announce("Go!", 1);
    else if (event.car !== me) return;
    else if (event.kind === "lap") this.announce(`Lap ${event.lap}: ${clock(event.lapTime)}`);
    else if (event.kind === "wrong_way") this.announce("Wrong way");
    else if (event.kind === "short_cut") this.announce("Short cut: go back, or press R", 4);
    else if (event.kind === "penalty") this.announce(`${event.seconds} s penalty: ${event.reason}`);
    else if (event.kind === "finish") this.announce("Finished. Enter races again.", Infinity);
    else if (event.kind === "retired") this.announce(`Retired: ${event.reason}`, Infinity);
  }

  /**
   * @param {Scene} scene
   * @param {Car} me
   * @param {number} seconds
   */
  draw(scene, me, seconds) {
    if ((this.#messageSeconds -= seconds) < 0) showMessage("");
    const rows = scene.standings();
    const mine = /** @type {Standing} */ (rows.find((row) => row.car === me));
    element("race").textContent = [
      `Position ${mine.rank}/${rows.length}`,
      `Lap ${Math.min(mine.laps + 1, scene.laps)}/${scene.laps}`,
      clock(mine.status === "running" ? Math.max(mine.currentLapTime, 0) : mine.totalTime),
    ].join("\n");
    const gear = me.gear < 0 ? "R" : me.gear || "N";
    element("speed").textContent = `${Math.round(me.speed * 3.6)} km/h   ${gear}`;
    element("standings").replaceChildren(
      ...rows.slice(0, MOST_ROWS).map((row) => {
        const item = document.createElement("li");
        const gap = row.rank > 1 && row.gap ? `  +${row.gap.toFixed(1)}` : "";
        item.textContent = row === mine ? `You${gap}` : row.car.name + gap;
        item.classList.toggle("mine", row === mine);
        return item;
      }),
    );
  }
}

/** @param {string} text */
export function showMessage(text) {
  element("message").textContent = text;
}

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} seconds */
function clock(seconds) {
  const hundredths = Math.floor(seconds * 100);
  const rest = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
  return `${Math.floor(hundredths / 6000)}:${rest}`;
}
