#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Hairpin
{
    /// <summary>A place or a vector. In hairpin's axes Z is up, and a car faces its own +X with +Y to its left.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Vec3
    {
        private const double Highest = 1e8;

        public readonly double X, Y, Z;

        public Vec3(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        /// <summary>For a car to stand on the highest ground at a place on the map.</summary>
        public static Vec3 OnGround(double x, double y) => new Vec3(x, y, Highest);

        public static Vec3 operator +(Vec3 a, Vec3 b) => new Vec3(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Vec3 operator -(Vec3 a, Vec3 b) => new Vec3(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        public static Vec3 operator *(Vec3 a, double k) => new Vec3(a.X * k, a.Y * k, a.Z * k);

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>A rotation, as a unit quaternion.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Quat
    {
        public readonly double X, Y, Z, W;

        public Quat(double x, double y, double z, double w) => (X, Y, Z, W) = (x, y, z, w);

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z}, {W})");
    }

    /// <summary>Where to draw something. Unity has taken the name <c>Pose</c>.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct BodyPose
    {
        public readonly Vec3 Position;
        public readonly Quat Orientation;

        public BodyPose(Vec3 position, Quat orientation) => (Position, Orientation) = (position, orientation);
    }

    /// <summary>Converts to an engine's axes and units. <see cref="Scene.GetAxes"/> gives one.</summary>
    public sealed class Axes
    {
        private readonly Scene scene;
        private readonly int index, inverse;

        internal Axes(Scene scene, int index, Axes? opposite = null)
        {
            (this.scene, this.index, inverse) = (scene, index, opposite == null ? 0 : 1);
            Inverse = opposite ?? new Axes(scene, index, this);
        }

        /// <summary>The same conversions, from the engine to hairpin.</summary>
        public Axes Inverse { get; }

        /// <summary>A place.</summary>
        public Vec3 Position(Vec3 position) => Convert(Native.Quantity.Position, position);

        /// <summary>A velocity or an offset, which is turned and scaled.</summary>
        public Vec3 Vector(Vec3 vector) => Convert(Native.Quantity.Vector, vector);

        /// <summary>A normal, which keeps its length.</summary>
        public Vec3 Direction(Vec3 direction) => Convert(Native.Quantity.Direction, direction);

        /// <summary>An angular velocity, which reverses in a mirror.</summary>
        public Vec3 Spin(Vec3 spin) => Convert(Native.Quantity.Spin, spin);

        /// <summary>Turns a model that faces as that engine's models do.</summary>
        public Quat Orientation(Quat orientation)
        {
            Native.Check(Native.hairpin_convert(scene.Handle, index, Native.Quantity.Orientation, inverse, ref orientation, 1));
            return orientation;
        }

        public BodyPose Pose(BodyPose pose) => new BodyPose(Position(pose.Position), Orientation(pose.Orientation));

        private Vec3 Convert(Native.Quantity quantity, Vec3 value)
        {
            Native.Check(Native.hairpin_convert(scene.Handle, index, quantity, inverse, ref value, 1));
            return value;
        }
    }
}
