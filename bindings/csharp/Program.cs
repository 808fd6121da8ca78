// Runs the race to its end, and prints what `hairpin race --json` does.
using System;
using System.IO;
using System.Linq;
using System.Text.Json;
using Hairpin;

using var scene = new Scene(File.ReadAllBytes(Path.Combine(AppContext.BaseDirectory, "race.scene")));
while (!scene.Finished) scene.Run(60);

var results = scene.Standings().Select(row => new
{
    rank = row.Rank,
    car = row.Car.Id,
    name = row.Car.Name,
    status = row.Status.ToString().ToLowerInvariant(),
    laps = row.Laps,
    distance_m = row.Distance,
    total_s = row.TotalTime,
    penalty_s = row.Penalty,
    gap_s = row.Gap,
    laps_behind = row.LapsBehind,
    best_lap_s = row.BestLap,
    lap_times_s = row.Car.LapTimes(),
    off_track_s = row.OffTrackTime,
    contacts = row.Contacts,
    rescues = row.Rescues,
    reason = row.Reason,
});
var indented = new JsonSerializerOptions { WriteIndented = true };
Console.WriteLine(JsonSerializer.Serialize(new { state_hash = scene.StateHash(), results }, indented));
