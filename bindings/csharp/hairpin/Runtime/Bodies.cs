// Props, and what a ray hits.
#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Hairpin
{
    public enum PropShape { Box, Cone, Slab }

    /// <summary>A cone, a box, or a platform, which is a slab.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Prop
    {
        /// <summary>Of a prop's centre of mass, or of the middle of a platform's top.</summary>
        public readonly BodyPose Pose;
        /// <summary>Its length, width and height.</summary>
        public readonly Vec3 Size;
        /// <summary>Props count from 0, and so do platforms.</summary>
        public readonly int Id;
        public readonly PropShape Shape;
    }

    [Flags]
    public enum BodyKind { None = 0, Car = 1, Prop = 2, Platform = 4, Wall = 8, Ground = 16 }

    /// <summary>The first thing along a ray.</summary>
    public readonly struct RayHit
    {
        private readonly Native.Hit row;

        internal RayHit(Native.Hit row, Scene scene)
        {
            this.row = row;
            Kind = (BodyKind)(1 << row.Body);
            Car = Kind == BodyKind.Car ? scene.CarWith(row.Id) : null;
        }

        public Vec3 Point => row.Point;
        /// <summary>On the ray's side.</summary>
        public Vec3 Normal => row.Normal;
        public double Distance => row.Distance;
        public BodyKind Kind { get; }
        /// <summary>Among those of its kind, or -1 for the ground and a level's own mesh.</summary>
        public int Id => row.Id;
        public Car? Car { get; }
    }
}
