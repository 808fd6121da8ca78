// The calls of test_calls.py. It takes the place of an export's Program.cs, and prints what it saw.
using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Json;
using Hairpin;

var (bytes, x, y) = (File.ReadAllBytes(args[0]), double.Parse(args[1]), double.Parse(args[2]));
using Scene scene = new(bytes), twin = new(bytes);

var (me, seen) = (scene.Cars()[3], new Dictionary<string, object?>());
me.Driver = Driver.Player;
me.Control(throttle: 0.8, steer: 0.01, gear: Gear.Automatic);
var truck = scene.AddCar(scene.Kinds[1], Vec3.OnGround(x, y), heading: 0.5, speed: 3);
scene.Control([truck], [new Controls(throttle: 0.3, steerAngle: 0.1, gear: 1)]);
var pad = scene.AddTrigger(me.Position, size: new Vec3(30, 4, 5), heading: me.Heading, appeal: 0.5);
scene.Step(500);
me.AddEffect(seconds: 9, power: 1.5, grip: 1.1, drag: 0.9, push: 1, spin: 0.01);
for (int n = 0; n < 200; n++) scene.Advance(1.0 / 70);
string hash = scene.StateHash();
(seen["hash"], seen["time"]) = (hash, scene.Time);
seen["cars"] = new[] { Members(me), Members(truck) };
var events = scene.TakeEvents();
(seen["events"], seen["standings"], seen["props"]) = (Plain(events), Plain(scene.Standings()), Plain(scene.Props()));
var (above, down, sample) = (truck.Position + new Vec3(0, 0, 10), new Vec3(0, 0, -2), new Vec3(1, 2, 3));
RayHit?[] hits = [scene.Raycast(above, down), scene.Raycast(above, down, ignore: truck)];
seen["hits"] = Plain(hits);
var axes = scene.GetAxes("unreal");
seen["converted"] = Plain(new[] { axes.Position(sample), axes.Vector(sample), axes.Direction(sample), axes.Spin(sample), axes.Inverse.Position(sample) });
seen["godot"] = Plain(scene.GetAxes("godot").Pose(me.Pose));

Expect((me.Name, me.Driver, me.InRace, me.Ghost) == ("Zoë", Driver.Player, true, false));
Expect(truck.Name == "" && !truck.InRace && truck.Kind == scene.Kinds[1] && truck.Wheels.Count == 6);
Expect(hits[0]!.Value.Car == truck && hits[1]!.Value.Car == null);
Expect(scene.Raycast(above, down, ignoreKinds: BodyKind.Car | BodyKind.Ground) == null);
Expect(events.Any(one => one.Kind == EventKind.TriggerEnter && one.Car == me && one.Trigger == pad));
Expect(scene.TakeEvents().Length == 0);
Expect(scene.Triggers()[0].Name == "ring" && scene.Triggers()[1] == pad);
Expect(scene.Poses([truck, me])[1].Equals(me.Pose));

// No bad call changes anything.
byte[] snapshot = scene.Snapshot();
Throws<ArgumentException>(
    () => me.Control(throttle: double.NaN),
    () => me.Control(gear: 99),
    () => me.Control(steer: 1, steerAngle: 0.1),
    () => me.AddEffect(-1),
    () => me.Driver = (Driver)7,
    () => scene.Advance(double.PositiveInfinity),
    () => scene.Step(-1),
    () => scene.Run(double.NaN),
    () => scene.AddCar(twin.Kinds[0], Vec3.OnGround(x, y)),
    () => scene.AddTrigger(sample),
    () => scene.Control([me, truck], [default]),
    () => scene.Poses([twin.Cars()[0]]),
    () => scene.Raycast(above, default),
    () => scene.GetAxes("blender"),
    () => scene.Restore(null!),
    () => new Scene(null!),
    () => pad.Position = new Vec3(0, double.NaN, 0));
Throws<InvalidOperationException>(() => _ = events[0].LapTime);
Refuses(HairpinError.NoGround, () => scene.AddCar(scene.Kinds[0], Vec3.OnGround(9e4, 9e4)));
Refuses(HairpinError.CutShort, () => scene.Restore(snapshot[..500]), () => new Scene(bytes[..5000]));
Refuses(HairpinError.Corrupt, () => scene.Restore(Flipped(snapshot)), () => new Scene(Flipped(bytes)));
Refuses(HairpinError.WrongFormat, () => new Scene(File.ReadAllBytes("level.glb")));
Expect(scene.StateHash() == hash);

me.ClearEffects();
me.Rescue();
truck.Reset(Vec3.OnGround(x, y), heading: 1);
(pad.Position, pad.Velocity) = (new Vec3(x, y, 0), new Vec3(1, 0, 0));
scene.Step(60);
truck.Remove();
pad.Remove();
scene.Step(60);
seen["last_hash"] = scene.StateHash();

Expect(!truck.Exists && !pad.Exists && twin.Time == 0);
Refuses(HairpinError.NoSuchCar, () => _ = truck.Speed, () => _ = truck.Kind);
Refuses(HairpinError.NoSuchTrigger, () => _ = pad.Enabled);
scene.Restore(snapshot);
twin.Restore(snapshot);
Expect(scene.StateHash() == hash && twin.StateHash() == hash && truck.Exists && pad.Exists);

long garbage = 0;
for (int frame = 0; frame < 3; frame++) // the first warms up
{
    garbage = GC.GetAllocatedBytesForCurrentThread();
    me.Control(throttle: 1);
    scene.Advance(1.0 / 60);
    _ = (axes.Pose(me.Pose), me.Wheels[3].Pose, me.Speed, me.Exists);
    garbage = GC.GetAllocatedBytesForCurrentThread() - garbage;
}
Expect(garbage == 0);

scene.Dispose();
Throws<ObjectDisposedException>(() => scene.Step(), () => _ = me.Speed, () => _ = me.Kind, () => _ = pad.Radius, () => axes.Spin(sample));
twin.Step();
Console.WriteLine(JsonSerializer.Serialize(seen));

static object? Plain(object? value) => value switch
{
    null or string or double or int or bool => value,
    Enum name => JsonNamingPolicy.SnakeCaseLower.ConvertName(name.ToString()),
    Vec3 v => new[] { v.X, v.Y, v.Z },
    Quat q => new[] { q.X, q.Y, q.Z, q.W },
    Car car => car.Id,
    Trigger trigger => trigger.Id,
    Scene => null,
    IEnumerable items => items.Cast<object>().Select(Plain).ToArray(),
    _ => Members(value),
};

static Dictionary<string, object?> Members(object value)
{
    var members = value.GetType().GetFields().ToDictionary(field => field.Name, field => Plain(field.GetValue(value)));
    foreach (var property in value.GetType().GetProperties())
    {
        try { members[property.Name] = Plain(property.GetValue(value)); }
        catch (TargetInvocationException) when (value is RaceEvent) { } // another kind's
    }
    return members;
}

static byte[] Flipped(byte[] data) => data.Select((b, n) => (byte)(n == data.Length / 2 ? b ^ 1 : b)).ToArray();

static void Expect(bool holds, [CallerArgumentExpression(nameof(holds))] string what = "")
{
    if (!holds) throw new Exception($"expected {what}");
}

static T[] Throws<T>(params Action[] calls) where T : Exception => calls.Select((call, n) =>
{
    try { call(); }
    catch (T error) { return error; }
    throw new Exception($"call {n} threw no {typeof(T)}");
}).ToArray();

static void Refuses(HairpinError error, params Action[] calls) =>
    Expect(Throws<HairpinException>(calls).All(one => one.Error == error), error.ToString());
