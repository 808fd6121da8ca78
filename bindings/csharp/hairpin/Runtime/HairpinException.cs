#nullable enable
using System;

namespace Hairpin
{
    /// <summary>The errors of <c>hairpin.h</c>.</summary>
    public enum HairpinError
    {
        NullPointer = -1,
        BadNumber = -2,
        BufferTooSmall = -3,
        WrongFormat = -4,
        CutShort = -5,
        Corrupt = -6,
        OtherBuild = -7,
        OtherScene = -8,
        BadMemory = -9,
        NotOpen = -10,
        NoSuchCar = -11,
        NoSuchTrigger = -12,
        NoSuchName = -13,
        NoGround = -14,
        TooManyCars = -15,
        TooManyTriggers = -16,
        TooCrowded = -17,
        NotInRace = -18,
        NoComputerDriver = -19,
    }

    /// <summary>The library refused a call. NaN, a number out of range or an unknown name throws an <see cref="ArgumentException"/> instead.</summary>
    public sealed class HairpinException : Exception
    {
        public HairpinException(HairpinError error, string message) : base(message) => Error = error;

        public HairpinError Error { get; }
    }
}
