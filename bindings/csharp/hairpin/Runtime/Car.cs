#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Hairpin
{
    public enum Driver { Player, Computer }

    /// <summary>One <c>CarSpec</c>.</summary>
    public sealed class CarKind
    {
        internal CarKind(int index, string name, Native.Kind row)
        {
            (Index, Name, Size, Centre, Mass, Gears) = (index, name, row.Size, row.Centre, row.Mass, row.Gears);
            WheelRadii = row.WheelRadius.ToArray().Take(row.Wheels).ToArray();
            WheelWidths = row.WheelWidth.ToArray().Take(row.Wheels).ToArray();
        }

        public int Index { get; }
        public string Name { get; }
        /// <summary>The length, width and height of its body's box.</summary>
        public Vec3 Size { get; }
        /// <summary>Of that box, from the centre of mass and in the car's frame.</summary>
        public Vec3 Centre { get; }
        public double Mass { get; }
        /// <summary>How many forward gears it has.</summary>
        public int Gears { get; }
        /// <summary>From front to rear, left before right.</summary>
        public IReadOnlyList<double> WheelRadii { get; }
        public IReadOnlyList<double> WheelWidths { get; }
    }

    /// <summary>A car in a scene. It is always the same object. Its readings, in Tables.g.cs, are as of the last step.</summary>
    public sealed partial class Car
    {
        private const int MostLapTimes = 1000;

        private Wheel[] wheels = Array.Empty<Wheel>();

        internal Car(Scene scene, int id) => (Scene, Id) = (scene, id);

        public Scene Scene { get; }
        public int Id { get; }
        /// <summary>Its name in the race, or else "".</summary>
        public string Name => Scene.Name(Native.Table.Cars, Id);
        public CarKind Kind => Scene.Kinds[Row.Kind];
        /// <summary>False once it is removed, or after a restore from before it was added.</summary>
        public bool Exists => Scene.CarRows.ContainsKey(Id);
        /// <summary>Whether it has a row in the standings.</summary>
        public bool InRace => Row.InRace != 0;
        /// <summary>Whether it passes through cars and props, as it does once its race is over.</summary>
        public bool Ghost => Row.Ghost != 0;

        /// <summary>Set it to take a car of the race over, or to hand it back.</summary>
        public Driver Driver
        {
            get => (Driver)Row.Driver;
            set => Scene.AfterChange(Native.hairpin_set_driver(Scene.Handle, Id, value));
        }

        /// <summary>Where to draw its centre of mass. After <see cref="Scene.Advance"/>, this lies between the last two steps.</summary>
        public BodyPose Pose
        {
            get
            {
                int id = Id;
                Native.Check(Native.hairpin_read_poses(Scene.Handle, ref id, 1, out var pose));
                return pose;
            }
        }

        /// <summary>From front to rear, left before right.</summary>
        public IReadOnlyList<Wheel> Wheels
        {
            get
            {
                int count = Kind.WheelRadii.Count;
                if (wheels.Length != count) wheels = MakeWheels(count);
                return wheels;
            }
        }

        private Native.Car Row => Scene.CarRows.TryGetValue(Id, out var row)
            ? row
            : throw new HairpinException(HairpinError.NoSuchCar, $"car {Id} is no longer in the scene");

        /// <summary>They hold until they are changed. A computer driver overwrites them.</summary>
        public void Control(Controls controls)
        {
            int id = Id;
            Native.Check(Native.hairpin_set_controls(Scene.Handle, ref id, 1, ref controls));
        }

        /// <summary>As <see cref="Controls"/> takes them. One that is left out is 0.</summary>
        public void Control(double throttle = 0, double brake = 0, double steer = 0, double handbrake = 0, double clutch = 0, Gear gear = default, double? steerAngle = null) =>
            Control(new Controls(throttle, brake, steer, handbrake, clutch, gear, steerAngle));

        /// <summary>Change how it drives for a while. <c>power</c>, <c>grip</c> and <c>drag</c> are factors, <c>push</c> is m/s² along its nose, and <c>spin</c> is rad/s to the left.</summary>
        public void AddEffect(double seconds, double power = 1, double grip = 1, double drag = 1, double push = 0, double spin = 0)
        {
            var effect = new Native.Effect { Seconds = seconds, Power = power, Grip = grip, Drag = drag, Push = push, Spin = spin };
            Native.Check(Native.hairpin_add_effect(Scene.Handle, Id, ref effect));
        }

        public void ClearEffects() => Native.Check(Native.hairpin_clear_effects(Scene.Handle, Id));

        /// <summary>Stand it on clear road, no further on than it had got; or, outside a race, upright.</summary>
        public void Rescue() => Scene.AfterChange(Native.hairpin_rescue(Scene.Handle, Id));

        /// <summary>Stand it somewhere else, as <see cref="Scene.AddCar"/> would.</summary>
        public void Reset(Vec3 position, double heading = 0, double speed = 0, bool ghost = false, int group = 0)
        {
            var start = new Native.Start(position, heading, speed, ghost, group);
            Scene.AfterChange(Native.hairpin_reset_car(Scene.Handle, Id, ref start));
        }

        /// <summary>If it is in the race, it retires.</summary>
        public void Remove() => Scene.AfterChange(Native.hairpin_remove_car(Scene.Handle, Id));

        /// <summary>Of each lap that it has completed, oldest first.</summary>
        public double[] LapTimes()
        {
            var times = new double[MostLapTimes];
            Array.Resize(ref times, Native.Check(Native.hairpin_read_lap_times(Scene.Handle, Id, times, times.Length)));
            return times;
        }

        /// <summary>The numbers of one reading, for the car or for all its wheels. They last until the next.</summary>
        internal double[] Read(int reading)
        {
            var (id, numbers) = (Id, Scene.NumberScratch);
            Native.Check(Native.hairpin_read(Scene.Handle, reading, ref id, 1, numbers, numbers.Length));
            return numbers;
        }

        private Values Value(int reading) => new Values(Scene, Read(reading), 0);

        private Wheel[] MakeWheels(int count) => Enumerable.Range(0, count).Select(n => new Wheel(this, n)).ToArray();
    }

    /// <summary>One of a car's wheels. Its readings are in Tables.g.cs.</summary>
    public sealed partial class Wheel
    {
        private readonly Car car;
        private readonly int index;

        internal Wheel(Car car, int index) => (this.car, this.index) = (car, index);

        /// <summary>Where to draw its hub, in the world: steered, and rolled about its own Y axis.</summary>
        public BodyPose Pose
        {
            get
            {
                var (id, poses) = (car.Id, car.Scene.PoseScratch);
                Native.Check(Native.hairpin_read_wheels(car.Scene.Handle, ref id, 1, poses, poses.Length));
                return poses[index];
            }
        }

        private Values Value(int reading, int width = 1) => new Values(car.Scene, car.Read(reading), index * width);
    }

    /// <summary>The library gives readings and events as doubles. This reads one value from among them.</summary>
    internal readonly struct Values
    {
        private readonly Scene scene;
        private readonly double[] numbers;
        private readonly int at;

        public Values(Scene scene, double[] numbers, int at) => (this.scene, this.numbers, this.at) = (scene, numbers, at);

        public double Number => numbers[at];
        public int Integer => (int)Number;
        public bool Boolean => Number != 0;
        public Vec3 Vector => new Vec3(numbers[at], numbers[at + 1], numbers[at + 2]);
        public Quat Quaternion => new Quat(numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]);
        public string? Surface => Integer < 0 ? null : scene.Name(Native.Table.Surfaces, Integer);
        public string Text => scene.Name(Native.Table.Texts, Integer);
        public Car? Car => Integer < 0 ? null : scene.CarWith(Integer);
        public Trigger Trigger => scene.TriggerWith(Integer);
    }
}
