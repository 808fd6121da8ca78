/**
 * A race's hash and results, with the names that `hairpin race --json` gives them.
 * @param {import("./hairpin/index.js").Scene} scene
 */
export function summary(scene) {
  const results = scene.standings().map((row) => ({
    rank: row.rank,
    car: row.car.id,
    name: row.car.name,
    status: row.status,
    laps: row.laps,
    distance_m: row.distance,
    total_s: row.totalTime,
    penalty_s: row.penalty,
    gap_s: row.gap,
    laps_behind: row.lapsBehind,
    best_lap_s: row.bestLap,
    lap_times_s: row.car.lapTimes,
    off_track_s: row.offTrackTime,
    contacts: row.contacts,
    rescues: row.rescues,
    reason: row.reason,
  }));
  return { state_hash: scene.stateHash(), results };
}
