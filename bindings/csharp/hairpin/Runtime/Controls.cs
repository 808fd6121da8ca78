#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Hairpin
{
    /// <summary>A gear's number, where -1 is reverse and 0 is neutral, or <see cref="Automatic"/>. With the default, the last choice holds.</summary>
    public readonly struct Gear
    {
        private const int HoldFlag = 2, AutomaticFlag = 4;

        internal readonly int Flags, Number;

        private Gear(int flags, int number) => (Flags, Number) = (flags, number);

        /// <summary>Hands the choice back to the gearbox.</summary>
        public static Gear Automatic => new Gear(AutomaticFlag, 0);

        public static implicit operator Gear(int number) => new Gear(HoldFlag, number);
    }

    /// <summary>Pedals run from 0 to 1, and steering from -1 (right) to 1. Values beyond are clamped.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Controls
    {
        private const int SteerByAngleFlag = 1;

        private readonly double throttle, brake, steer, handbrake, clutch;
        private readonly int flags, gear;

        /// <summary><c>steerAngle</c> is the road wheels' mean angle, in place of <c>steer</c>.</summary>
        public Controls(double throttle = 0, double brake = 0, double steer = 0, double handbrake = 0, double clutch = 0, Gear gear = default, double? steerAngle = null)
        {
            if (steerAngle != null && steer != 0) throw new ArgumentException("give steer or steerAngle, not both");
            (this.throttle, this.brake, this.steer, this.handbrake, this.clutch) = (throttle, brake, steerAngle ?? steer, handbrake, clutch);
            (flags, this.gear) = (gear.Flags | (steerAngle == null ? 0 : SteerByAngleFlag), gear.Number);
        }
    }
}
