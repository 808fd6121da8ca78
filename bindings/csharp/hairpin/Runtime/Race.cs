// A race's standings and events.
#nullable enable
using System;

namespace Hairpin
{
    public enum RaceStatus { Running, Finished, Retired }

    /// <summary>One car's row. Times are seconds, to the millisecond, or null where there is none yet.</summary>
    public sealed class Standing
    {
        private readonly Native.Standing row;

        internal Standing(Native.Standing row, Scene scene)
        {
            (this.row, Car) = (row, scene.CarWith(row.Car));
            Reason = row.Reason < 0 ? null : scene.Name(Native.Table.Texts, row.Reason);
        }

        public Car Car { get; }
        /// <summary>1 for the leader.</summary>
        public int Rank => row.Rank;
        public RaceStatus Status => (RaceStatus)row.Status;
        /// <summary>Why it retired.</summary>
        public string? Reason { get; }
        /// <summary>How many it has completed.</summary>
        public int Laps => row.Laps;
        public int LapsBehind => row.LapsBehind;
        /// <summary>Metres since the start line. It is negative on the grid.</summary>
        public double Progress => row.Progress;
        /// <summary>The same, to the millimetre and never negative.</summary>
        public double Distance => row.Distance;
        /// <summary>Of the race's distance, from 0 to 1.</summary>
        public double FractionDone => row.FractionDone;
        public double Speed => row.Speed;
        public double? LastLap => OrNull(row.LastLap);
        public double? BestLap => OrNull(row.BestLap);
        public double CurrentLapTime => row.CurrentLapTime;
        public bool CurrentLapValid => row.CurrentLapValid != 0;
        /// <summary>From its best lap, at this place. Negative is faster.</summary>
        public double? Delta => OrNull(row.Delta);
        /// <summary>With penalties.</summary>
        public double TotalTime => row.TotalTime;
        public double Penalty => row.Penalty;
        /// <summary>To the leader.</summary>
        public double? Gap => OrNull(row.Gap);
        /// <summary>To the car ahead.</summary>
        public double? Interval => OrNull(row.Interval);
        /// <summary>With any wheel off the road.</summary>
        public double OffTrackTime => row.OffTrackTime;
        public bool OffTrack => row.OffTrack != 0;
        public bool WrongWay => row.WrongWay != 0;
        public bool ShortCut => row.ShortCut != 0;
        public bool InPits => row.InPits != 0;
        public int PitStops => row.PitStops;
        public int Contacts => row.Contacts;
        public int Rescues => row.Rescues;

        private static double? OrNull(double seconds) => double.IsNaN(seconds) ? (double?)null : seconds;
    }

    /// <summary>Something that happened. Each kind's values are in Tables.g.cs, and to read another kind's throws.</summary>
    public sealed partial class RaceEvent
    {
        private readonly Scene scene;
        private readonly double[] values;

        internal RaceEvent(Native.Event row, Scene scene)
        {
            (this.scene, values, Kind, Time) = (scene, row.Values.ToArray(), (EventKind)row.Kind, row.Time);
            Car = row.Car < 0 ? null : scene.CarWith(row.Car);
        }

        public EventKind Kind { get; }
        /// <summary>The race's, to the millisecond; with no race, the world's.</summary>
        public double Time { get; }
        public Car? Car { get; }

        private Values Value(string name, int at) => at >= 0
            ? new Values(scene, values, at)
            : throw new InvalidOperationException($"a {Kind} event has no {name}");
    }
}
