#nullable enable
namespace Hairpin
{
    /// <summary>A sphere, or an upright box, that stops nothing. Cars' comings and goings are events. It is always the same object.</summary>
    public sealed class Trigger
    {
        private readonly Scene scene;

        internal Trigger(Scene scene, int id) => (this.scene, Id) = (scene, id);

        public int Id { get; }
        /// <summary>The name that it was saved with, or else "".</summary>
        public string Name => scene.Name(Native.Table.Triggers, Id);
        public bool Exists => Native.hairpin_read_trigger(scene.Handle, Id, out _) >= 0;

        /// <summary>Of its centre. A new one is a jump, which meets no car.</summary>
        public Vec3 Position { get => Row.Position; set { var row = Row; row.Position = value; Row = row; } }
        /// <summary>It moves in a straight line, and meets the cars on its way.</summary>
        public Vec3 Velocity { get => Row.Velocity; set { var row = Row; row.Velocity = value; Row = row; } }
        /// <summary>A sphere's, or 0 for a box.</summary>
        public double Radius { get => Row.Radius; set { var row = Row; row.Radius = value; Row = row; } }
        /// <summary>A box's length, width and height, or zeros for a sphere.</summary>
        public Vec3 Size { get => Row.Size; set { var row = Row; row.Size = value; Row = row; } }
        public double Heading { get => Row.Heading; set { var row = Row; row.Heading = value; Row = row; } }
        /// <summary>Computer drivers seek it or shun it, as this goes from 1 to -1.</summary>
        public double Appeal { get => Row.Appeal; set { var row = Row; row.Appeal = value; Row = row; } }
        /// <summary>While it is false, no car is inside it and drivers ignore it.</summary>
        public bool Enabled { get => Row.Disabled == 0; set { var row = Row; row.Disabled = value ? 0 : 1; Row = row; } }

        private Native.Trigger Row
        {
            get
            {
                Native.Check(Native.hairpin_read_trigger(scene.Handle, Id, out var row));
                return row;
            }
            set => Native.Check(Native.hairpin_set_trigger(scene.Handle, ref value));
        }

        /// <summary>A car that is inside it gets no <see cref="EventKind.TriggerExit"/>.</summary>
        public void Remove() => Native.Check(Native.hairpin_remove_trigger(scene.Handle, Id));
    }
}
