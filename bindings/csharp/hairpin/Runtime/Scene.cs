#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Hairpin
{
    /// <summary>
    /// A race, or a bare world, that was saved from Python. Units are SI, and angles are radians.
    /// Any number may be open, each used by one thread at a time.
    /// </summary>
    public sealed class Scene : IDisposable
    {
        private const int HashDigits = 64;

        private readonly SceneHandle handle;
        private readonly Dictionary<int, Car> cars = new Dictionary<int, Car>();
        private readonly Dictionary<int, Trigger> triggers = new Dictionary<int, Trigger>();
        private readonly Dictionary<int, Native.Car> carRows = new Dictionary<int, Native.Car>();
        private Native.Car[] carScratch = Array.Empty<Native.Car>();
        private bool carRowsAreFresh;

        /// <summary>Open one. The bytes aren't needed afterwards.</summary>
        /// <exception cref="HairpinException">They are cut short, corrupt, or from another build.</exception>
        public Scene(byte[] bytes)
        {
            int needed = Native.Check(Native.hairpin_memory_needed(NotNull(bytes, nameof(bytes)), bytes.Length));
            handle = new SceneHandle(needed);
            Native.Check(Native.hairpin_open(handle, needed, bytes, bytes.Length));
            Kinds = Names(Native.Table.Kinds).Select(ReadKind).ToArray();
        }

        /// <summary>Simulated seconds.</summary>
        public double Time => Info.Time;
        /// <summary>Seconds since the start. It is negative in the countdown, and 0 with no race.</summary>
        public double RaceTime => Info.RaceTime;
        /// <summary>Steps in a simulated second.</summary>
        public double Hz => Info.Hz;
        /// <summary>Of the race, or 0 if it has no end.</summary>
        public int Laps => Info.Laps;
        /// <summary>Whether every car of the race has finished or retired.</summary>
        public bool Finished => Info.Finished != 0;
        /// <summary>The kinds of car that can be added.</summary>
        public IReadOnlyList<CarKind> Kinds { get; }

        internal SceneHandle Handle => handle.IsClosed ? throw new ObjectDisposedException(nameof(Scene)) : handle;
        // So that a frame's readings and poses make no garbage.
        internal double[] NumberScratch { get; } = new double[4 * Native.MaxWheels];
        internal BodyPose[] PoseScratch { get; } = new BodyPose[Native.MaxWheels];

        internal Dictionary<int, Native.Car> CarRows
        {
            get
            {
                if (carRowsAreFresh) return carRows;
                Array.Resize(ref carScratch, Info.Cars);
                Native.Check(Native.hairpin_read_cars(Handle, carScratch, carScratch.Length));
                carRows.Clear();
                foreach (var row in carScratch) carRows[row.Id] = row;
                carRowsAreFresh = true;
                return carRows;
            }
        }

        private Native.Info Info
        {
            get
            {
                Native.Check(Native.hairpin_read_info(Handle, out var info));
                return info;
            }
        }

        /// <summary>Keep up with a game's frames, and return the steps taken. A frame counts for 0.25 s at most.</summary>
        public int Advance(double frameSeconds) => AfterChange(Native.hairpin_advance(Handle, frameSeconds));

        public void Step(int count = 1) => AfterChange(Native.hairpin_step(Handle, count));

        /// <summary>Step for that long, or until the race is finished.</summary>
        public void Run(double seconds)
        {
            if (!(seconds >= 0) || double.IsInfinity(seconds)) throw new ArgumentOutOfRangeException(nameof(seconds));
            AfterChange(Native.hairpin_run(Handle, (int)Math.Min(Math.Round(seconds * Hz), int.MaxValue)));
        }

        /// <summary>A new list of the cars, in order of id.</summary>
        public Car[] Cars() => CarRows.Keys.OrderBy(id => id).Select(CarWith).ToArray();

        /// <summary>
        /// Add a car, settled on its springs. It isn't timed, but the computer drivers see it and it can be hit.
        /// Z only chooses the nearest deck of a bridge: see <see cref="Vec3.OnGround"/>. A heading is 0 along +X, and positive
        /// to the left. A ghost passes through cars and props, and any other car meets only those of its group.
        /// </summary>
        public Car AddCar(CarKind kind, Vec3 position, double heading = 0, double speed = 0, bool ghost = false, int group = 0)
        {
            if (!Kinds.Contains(NotNull(kind, nameof(kind)))) throw new ArgumentException("it is another scene's", nameof(kind));
            var start = new Native.Start(position, heading, speed, ghost, group);
            return CarWith(AfterChange(Native.hairpin_add_car(Handle, kind.Index, ref start)));
        }

        /// <summary>Set many cars' controls in one call.</summary>
        public void Control(IReadOnlyList<Car> cars, Controls[] controls)
        {
            int[] ids = IdsOf(cars);
            if (NotNull(controls, nameof(controls)).Length != ids.Length) throw new ArgumentException("there must be one for each car", nameof(controls));
            Native.Check(Native.hairpin_set_controls(Handle, ids, ids.Length, controls));
        }

        /// <summary>Where to draw many cars, in one call.</summary>
        public BodyPose[] Poses(IReadOnlyList<Car> cars)
        {
            int[] ids = IdsOf(cars);
            var poses = new BodyPose[ids.Length];
            Native.Check(Native.hairpin_read_poses(Handle, ids, ids.Length, poses));
            return poses;
        }

        /// <summary>Where to draw the cones and boxes, and then the platforms.</summary>
        public Prop[] Props() => List<Prop>(Info.Props, Native.hairpin_read_props);

        /// <summary>A row for each car of the race, leader first. At the end these are its results.</summary>
        public Standing[] Standings() =>
            List<Native.Standing>(Info.RaceCars, Native.hairpin_read_standings).Select(row => new Standing(row, this)).ToArray();

        /// <summary>Take the events since the last call, oldest first.</summary>
        public RaceEvent[] TakeEvents()
        {
            int waiting = Info.Events;
            if (waiting == 0) return Array.Empty<RaceEvent>();
            // One more may say that some were lost.
            return List<Native.Event>(waiting + 1, Native.hairpin_read_events).Select(row => new RaceEvent(row, this)).ToArray();
        }

        /// <summary>A new list of the triggers, in order of id.</summary>
        public Trigger[] Triggers() =>
            List<Native.Trigger>(Info.Triggers, Native.hairpin_read_triggers).Select(row => TriggerWith(row.Id)).ToArray();

        /// <summary>Give a sphere's radius or a box's size, and not both. <see cref="Trigger"/> describes the rest.</summary>
        public Trigger AddTrigger(Vec3 position, double radius = 0, Vec3 size = default, double heading = 0, double appeal = 0, Vec3 velocity = default)
        {
            var row = new Native.Trigger { Position = position, Radius = radius, Size = size, Heading = heading, Appeal = appeal, Velocity = velocity };
            return TriggerWith(Native.Check(Native.hairpin_add_trigger(Handle, ref row)));
        }

        /// <summary>The first thing along a ray, or null. It passes through a body that it starts in.</summary>
        public RayHit? Raycast(Vec3 origin, Vec3 direction, double reach = 100, Car? ignore = null, BodyKind ignoreKinds = BodyKind.None)
        {
            int ignored = ignore == null ? -1 : IdOf(ignore);
            var ray = new Native.Ray { Origin = origin, Direction = direction, Reach = reach, IgnoredCar = ignored, IgnoredBodies = (int)ignoreKinds };
            return Native.Check(Native.hairpin_cast_ray(Handle, ref ray, out var hit)) == 0 ? (RayHit?)null : new RayHit(hit, this);
        }

        /// <summary>A copy of the time, the cars, props and triggers, the drivers and the timing.</summary>
        public byte[] Snapshot() => List<byte>(Native.Check(Native.hairpin_snapshot_size(Handle)), Native.hairpin_snapshot);

        /// <summary>Go back to a snapshot of any scene that was opened from the same bytes.</summary>
        public void Restore(byte[] snapshot) =>
            AfterChange(Native.hairpin_restore(Handle, NotNull(snapshot, nameof(snapshot)), snapshot.Length));

        /// <summary>As <c>world.state_hash()</c> in Python.</summary>
        public string StateHash()
        {
            var text = new byte[HashDigits + 1];
            Native.Check(Native.hairpin_state_hash(Handle, text));
            return Encoding.ASCII.GetString(text, 0, HashDigits);
        }

        /// <summary>"unity", "godot", "gltf", "unreal", "panda3d", "screen", or any that was saved.</summary>
        public Axes GetAxes(string name)
        {
            string[] names = Names(Native.Table.Axes);
            int index = Array.IndexOf(names, name);
            return index >= 0 ? new Axes(this, index) : throw new ArgumentException($"choose from {string.Join(", ", names)}", nameof(name));
        }

        /// <summary>Free its memory. Any later use of it, or of its cars, triggers and axes, throws.</summary>
        public void Dispose()
        {
            carRowsAreFresh = false;
            handle.Dispose();
        }

        /// <summary>Check the result of a call that may have changed the cars' rows, even if it failed.</summary>
        internal int AfterChange(int result)
        {
            carRowsAreFresh = false;
            return Native.Check(result);
        }

        internal Car CarWith(int id) => cars.TryGetValue(id, out var car) ? car : cars[id] = new Car(this, id);

        internal Trigger TriggerWith(int id) => triggers.TryGetValue(id, out var trigger) ? trigger : triggers[id] = new Trigger(this, id);

        internal string Name(Native.Table table, int index)
        {
            string name = Native.Text(Native.hairpin_name(Handle, table, index));
            GC.KeepAlive(handle); // the text lies in its memory
            return name;
        }

        private static T NotNull<T>(T? value, string name) where T : class => value ?? throw new ArgumentNullException(name);

        private string[] Names(Native.Table table) =>
            Enumerable.Range(0, Native.Check(Native.hairpin_count_names(Handle, table))).Select(n => Name(table, n)).ToArray();

        private CarKind ReadKind(string name, int index)
        {
            Native.Check(Native.hairpin_read_kind(Handle, index, out var row));
            return new CarKind(index, name, row);
        }

        private int IdOf(Car car) => NotNull(car, nameof(car)).Scene == this ? car.Id : throw new ArgumentException("it is another scene's", nameof(car));

        private int[] IdsOf(IReadOnlyList<Car> cars) => NotNull(cars, nameof(cars)).Select(IdOf).ToArray();

        private T[] List<T>(int capacity, Func<SceneHandle, T[], int, int> fill)
        {
            var rows = new T[capacity];
            Array.Resize(ref rows, Native.Check(fill(Handle, rows, capacity)));
            return rows;
        }
    }
}
