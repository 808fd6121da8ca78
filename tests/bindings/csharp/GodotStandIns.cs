// As much of Godot 4's API as the node needs to compile.
namespace Godot;

public class Node
{
    public const long NotificationPredelete = 1;

    public void AddChild(Node node) { }
    public virtual void _Ready() { }
    public virtual void _Process(double delta) { }
    public virtual void _Notification(int what) { }
}

public class Node3D : Node { public bool Visible; public Vector3 Position; public Quaternion Quaternion; }
public class PackedScene { public T Instantiate<T>() where T : class => null; }
public class FileAccess { public static byte[] GetFileAsBytes(string path) => null; }
public enum PropertyHint { None, File }
public class ExportAttribute : System.Attribute { public ExportAttribute(PropertyHint hint = PropertyHint.None, string hintString = "") { } }
public class GlobalClassAttribute : System.Attribute { }
public struct Vector3 { public Vector3(float x, float y, float z) { } }
public struct Quaternion { public Quaternion(float x, float y, float z, float w) { } }
