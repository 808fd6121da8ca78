// This node has been compiled against stand-ins for Godot's classes, and never run in Godot.
#if GODOT
#nullable disable
using System;
using Godot;

namespace Hairpin
{
    /// <summary>Runs a scene, and moves an instance of a model for each of its cars.</summary>
    [GlobalClass]
    public partial class HairpinRace3D : Node3D
    {
        private Axes axes;
        private (Car Car, Node3D Body, Node3D[] Wheels)[] models;

        public event Action<RaceEvent> Happened;

        [Export(PropertyHint.File, "*.scene")]
        public string SceneFile { get; set; } = "res://race.scene";
        /// <summary>Faces -Z, with its origin at the centre of mass.</summary>
        [Export]
        public PackedScene CarModel { get; set; }
        /// <summary>Optional. Its axle lies along X.</summary>
        [Export]
        public PackedScene WheelModel { get; set; }
        /// <summary>The place on the grid of the car that you drive, from 0, or -1 for none.</summary>
        [Export]
        public int PlayerIndex { get; set; }

        public Scene Scene { get; private set; }
        /// <summary>Call its <c>Control</c> from your own script, with your own input actions.</summary>
        public Car Player { get; private set; }

        /// <summary>For a camera to follow.</summary>
        public Node3D ModelOf(Car car) => Array.Find(models, model => model.Car == car).Body;

        public override void _Ready()
        {
            Scene = new Scene(Godot.FileAccess.GetFileAsBytes(SceneFile));
            axes = Scene.GetAxes("godot");
            models = Array.ConvertAll(Scene.Cars(), car => (car, Spawn(CarModel), new Node3D[WheelModel == null ? 0 : car.Wheels.Count]));
            foreach (var (_, _, wheels) in models)
            {
                for (int n = 0; n < wheels.Length; n++) wheels[n] = Spawn(WheelModel);
            }
            if (PlayerIndex < 0) return;
            Player = models[PlayerIndex].Car;
            if (Player.InRace) Player.Driver = Driver.Player;
        }

        public override void _Process(double delta)
        {
            Scene.Advance(delta);
            foreach (var happening in Scene.TakeEvents()) Happened?.Invoke(happening);
            foreach (var (car, body, wheels) in models)
            {
                Place(body, car.Exists ? car.Pose : null);
                for (int n = 0; n < wheels.Length; n++) Place(wheels[n], car.Exists ? car.Wheels[n].Pose : null);
            }
        }

        public override void _Notification(int what)
        {
            if (what == NotificationPredelete) Scene?.Dispose();
        }

        private Node3D Spawn(PackedScene model)
        {
            var node = model.Instantiate<Node3D>();
            AddChild(node);
            return node;
        }

        private void Place(Node3D model, BodyPose? pose)
        {
            model.Visible = pose != null;
            if (pose == null) return;
            var (p, q) = (axes.Position(pose.Value.Position), axes.Orientation(pose.Value.Orientation));
            model.Position = new Vector3((float)p.X, (float)p.Y, (float)p.Z);
            model.Quaternion = new Quaternion((float)q.X, (float)q.Y, (float)q.Z, (float)q.W);
        }
    }
}
#endif
