// The functions and structs of hairpin.h. All are blittable, and nothing calls back, as IL2CPP needs.
#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Hairpin
{
    /// <summary>A scene's memory. A call with one that is disposed throws, and never reaches C.</summary>
    internal sealed class SceneHandle : SafeHandle
    {
        public SceneHandle(int size) : base(IntPtr.Zero, true) => SetHandle(Marshal.AllocHGlobal(size));

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Marshal.FreeHGlobal(handle);
            return true;
        }
    }

    internal static class Native
    {
        private const string Library = "hairpin";
        public const int MaxWheels = 8;

        public enum Table { Cars = 0, Kinds = 1, Triggers = 2, Surfaces = 3, Texts = 7, Axes = 8 }

        public enum Quantity { Position, Vector, Direction, Spin, Orientation }

#if GODOT
        // Godot loads a game's assembly from bytes, so .NET doesn't know to look beside it.
        static Native()
        {
            string file = OperatingSystem.IsWindows() ? "hairpin.dll" : OperatingSystem.IsMacOS() ? "libhairpin.dylib" : "libhairpin.so";
            string path = System.IO.Path.Combine(AppContext.BaseDirectory, file);
            System.Runtime.Loader.AssemblyLoadContext.GetLoadContext(typeof(Native).Assembly)!.ResolvingUnmanagedDll +=
                (_, name) => name == Library && NativeLibrary.TryLoad(path, out var found) ? found : IntPtr.Zero;
        }
#endif

        /// <summary>Throw for an error, and pass any other result on.</summary>
        public static int Check(int result)
        {
            if (result >= 0) return result;
            string message = Text(hairpin_message(result));
            if ((HairpinError)result == HairpinError.BadNumber) throw new ArgumentException(message);
            throw new HairpinException((HairpinError)result, message);
        }

        /// <summary>UTF-8 that ends with a zero byte. A null pointer gives "".</summary>
        public static string Text(IntPtr text)
        {
            if (text == IntPtr.Zero) return "";
            int length = 0;
            while (Marshal.ReadByte(text, length) != 0) length++;
            var bytes = new byte[length];
            Marshal.Copy(text, bytes, 0, length);
            return Encoding.UTF8.GetString(bytes);
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Info
        {
            public double Time, RaceTime, Hz, PoseLag;
            public int Cars, MaxCars, Triggers, MaxTriggers, Props, Kinds, RaceCars, Laps, Finished, Events;
        }

        /// <summary>C's <c>double[8]</c>, with no unsafe code.</summary>
        [StructLayout(LayoutKind.Sequential)]
        public struct Eight
        {
            public double A, B, C, D, E, F, G, H;

            public double[] ToArray() => new[] { A, B, C, D, E, F, G, H };
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Kind
        {
            public Vec3 Size, Centre;
            public double Mass;
            public Eight WheelRadius, WheelWidth;
            public int Wheels, Gears;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Car
        {
            public int Id, Kind, Driver, InRace, Ghost, Group;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Start
        {
            public Vec3 Position;
            public double Heading, Speed;
            public int Ghost, Group;

            public Start(Vec3 position, double heading, double speed, bool ghost, int group) =>
                (Position, Heading, Speed, Ghost, Group) = (position, heading, speed, ghost ? 1 : 0, group);
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Effect
        {
            public double Seconds, Power, Grip, Drag, Push, Spin;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Standing
        {
            public double Progress, Distance, FractionDone, Speed, LastLap, BestLap, CurrentLapTime, Delta;
            public double TotalTime, Penalty, Gap, Interval, OffTrackTime;
            public int Car, Rank, Status, Laps, LapsBehind, CurrentLapValid, OffTrack, WrongWay, ShortCut;
            public int InPits, PitStops, Contacts, Rescues, Reason;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Event
        {
            public double Time;
            public Eight Values;
            public int Kind, Car;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Trigger
        {
            public Vec3 Position, Velocity, Size;
            public double Radius, Heading, Appeal;
            public int Id, Disabled;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Ray
        {
            public Vec3 Origin, Direction;
            public double Reach;
            public int IgnoredCar, IgnoredBodies;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Hit
        {
            public Vec3 Point, Normal;
            public double Distance;
            public int Body, Id;
        }

        // Every target is 64-bit, and so has one calling convention.
        [DllImport(Library)] public static extern IntPtr hairpin_message(int error);
        [DllImport(Library)] public static extern int hairpin_memory_needed(byte[] bytes, int size);
        [DllImport(Library)] public static extern int hairpin_open(SceneHandle scene, int memorySize, byte[] bytes, int size);
        [DllImport(Library)] public static extern int hairpin_read_info(SceneHandle scene, out Info info);
        [DllImport(Library)] public static extern int hairpin_count_names(SceneHandle scene, Table table);
        [DllImport(Library)] public static extern IntPtr hairpin_name(SceneHandle scene, Table table, int index);

        [DllImport(Library)] public static extern int hairpin_step(SceneHandle scene, int count);
        [DllImport(Library)] public static extern int hairpin_run(SceneHandle scene, int count);
        [DllImport(Library)] public static extern int hairpin_advance(SceneHandle scene, double frameSeconds);

        [DllImport(Library)] public static extern int hairpin_read_kind(SceneHandle scene, int index, out Kind kind);
        [DllImport(Library)] public static extern int hairpin_read_cars(SceneHandle scene, [Out] Car[] cars, int capacity);
        [DllImport(Library)] public static extern int hairpin_add_car(SceneHandle scene, int kind, ref Start start);
        [DllImport(Library)] public static extern int hairpin_remove_car(SceneHandle scene, int car);
        [DllImport(Library)] public static extern int hairpin_reset_car(SceneHandle scene, int car, ref Start start);
        [DllImport(Library)] public static extern int hairpin_rescue(SceneHandle scene, int car);
        [DllImport(Library)] public static extern int hairpin_set_driver(SceneHandle scene, int car, Driver driver);
        [DllImport(Library)] public static extern int hairpin_set_controls(SceneHandle scene, ref int car, int one, ref Controls controls);
        [DllImport(Library)] public static extern int hairpin_set_controls(SceneHandle scene, int[] cars, int count, Controls[] controls);
        [DllImport(Library)] public static extern int hairpin_add_effect(SceneHandle scene, int car, ref Effect effect);
        [DllImport(Library)] public static extern int hairpin_clear_effects(SceneHandle scene, int car);

        [DllImport(Library)] public static extern int hairpin_read_poses(SceneHandle scene, ref int car, int one, out BodyPose pose);
        [DllImport(Library)] public static extern int hairpin_read_poses(SceneHandle scene, int[] cars, int count, [Out] BodyPose[] poses);
        [DllImport(Library)] public static extern int hairpin_read_wheels(SceneHandle scene, ref int car, int one, [Out] BodyPose[] poses, int capacity);
        [DllImport(Library)] public static extern int hairpin_read(SceneHandle scene, int reading, ref int car, int one, [Out] double[] numbers, int capacity);
        [DllImport(Library)] public static extern int hairpin_read_props(SceneHandle scene, [Out] Prop[] props, int capacity);

        [DllImport(Library)] public static extern int hairpin_read_standings(SceneHandle scene, [Out] Standing[] rows, int capacity);
        [DllImport(Library)] public static extern int hairpin_read_lap_times(SceneHandle scene, int car, [Out] double[] times, int capacity);
        [DllImport(Library)] public static extern int hairpin_read_events(SceneHandle scene, [Out] Event[] events, int capacity);

        [DllImport(Library)] public static extern int hairpin_add_trigger(SceneHandle scene, ref Trigger trigger);
        [DllImport(Library)] public static extern int hairpin_read_trigger(SceneHandle scene, int id, out Trigger trigger);
        [DllImport(Library)] public static extern int hairpin_read_triggers(SceneHandle scene, [Out] Trigger[] triggers, int capacity);
        [DllImport(Library)] public static extern int hairpin_set_trigger(SceneHandle scene, ref Trigger trigger);
        [DllImport(Library)] public static extern int hairpin_remove_trigger(SceneHandle scene, int id);
        [DllImport(Library)] public static extern int hairpin_cast_ray(SceneHandle scene, ref Ray ray, out Hit hit);

        [DllImport(Library)] public static extern int hairpin_snapshot_size(SceneHandle scene);
        [DllImport(Library)] public static extern int hairpin_snapshot(SceneHandle scene, [Out] byte[] bytes, int capacity);
        [DllImport(Library)] public static extern int hairpin_restore(SceneHandle scene, byte[] bytes, int size);
        [DllImport(Library)] public static extern int hairpin_state_hash(SceneHandle scene, [Out] byte[] text);

        [DllImport(Library)] public static extern int hairpin_convert(SceneHandle scene, int axes, Quantity quantity, int inverse, ref Vec3 value, int one);
        [DllImport(Library)] public static extern int hairpin_convert(SceneHandle scene, int axes, Quantity quantity, int inverse, ref Quat value, int one);
    }
}
