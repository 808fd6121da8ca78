// As much of Unity's API as the component needs to compile.
namespace UnityEngine
{
    public class Object
    {
        public static T Instantiate<T>(T original, Transform parent) where T : Object => original;
        public static implicit operator bool(Object one) => one != null;
    }

    public class GameObject : Object { public void SetActive(bool value) { } }
    public class Component : Object { public GameObject gameObject; public Transform transform; }
    public class MonoBehaviour : Component { }
    public class Transform : Component { public Vector3 localPosition; public Quaternion localRotation; }
    public class TextAsset : Object { public byte[] bytes; }
    public class TooltipAttribute : System.Attribute { public TooltipAttribute(string tooltip) { } }
    public static class Time { public static float deltaTime; }
    public struct Vector3 { public Vector3(float x, float y, float z) { } }
    public struct Quaternion { public Quaternion(float x, float y, float z, float w) { } }
}
