// This component has been compiled against stand-ins for Unity's classes, and never run in Unity.
#if UNITY_2021_3_OR_NEWER
using System;
using UnityEngine;

namespace Hairpin
{
    /// <summary>Runs a scene, and moves a copy of a prefab for each of its cars.</summary>
    public sealed class HairpinRace : MonoBehaviour
    {
        [Tooltip("race.scene, copied into Assets as race.bytes")]
        public TextAsset sceneFile;
        [Tooltip("Faces +Z, with its origin at the centre of mass")]
        public Transform carPrefab;
        [Tooltip("Optional. Its axle lies along X")]
        public Transform wheelPrefab;
        [Tooltip("The place on the grid of the car that you drive, from 0, or -1 for none")]
        public int playerIndex;

        private Axes axes;
        private (Car Car, Transform Body, Transform[] Wheels)[] models;

        public event Action<RaceEvent> Happened;

        public Scene Scene { get; private set; }
        /// <summary>Call its <c>Control</c> from your own script, with whichever input system you use.</summary>
        public Car Player { get; private set; }

        /// <summary>For a camera to follow.</summary>
        public Transform ModelOf(Car car) => Array.Find(models, model => model.Car == car).Body;

        private void Awake()
        {
            Scene = new Scene(sceneFile.bytes);
            axes = Scene.GetAxes("unity");
            models = Array.ConvertAll(Scene.Cars(), car => (car, Instantiate(carPrefab, transform), new Transform[wheelPrefab ? car.Wheels.Count : 0]));
            foreach (var (_, _, wheels) in models)
            {
                for (int n = 0; n < wheels.Length; n++) wheels[n] = Instantiate(wheelPrefab, transform);
            }
            if (playerIndex < 0) return;
            Player = models[playerIndex].Car;
            if (Player.InRace) Player.Driver = Driver.Player;
        }

        private void Update()
        {
            Scene.Advance(Time.deltaTime);
            foreach (var happening in Scene.TakeEvents()) Happened?.Invoke(happening);
            foreach (var (car, body, wheels) in models)
            {
                Place(body, car.Exists ? car.Pose : (BodyPose?)null);
                for (int n = 0; n < wheels.Length; n++) Place(wheels[n], car.Exists ? car.Wheels[n].Pose : (BodyPose?)null);
            }
        }

        private void OnDestroy() => Scene?.Dispose();

        private void Place(Transform model, BodyPose? pose)
        {
            model.gameObject.SetActive(pose != null);
            if (pose == null) return;
            var (p, q) = (axes.Position(pose.Value.Position), axes.Orientation(pose.Value.Orientation));
            model.localPosition = new Vector3((float)p.X, (float)p.Y, (float)p.Z);
            model.localRotation = new Quaternion((float)q.X, (float)q.Y, (float)q.Z, (float)q.W);
        }
    }
}
#endif
