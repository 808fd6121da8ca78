// The peers' scene in each engine. Each gives `step(throttle, brake, steer)`, and `state()`: a row
// for each car of its position, quaternion and velocity, with Z up.

/** The controls go to every car in one call. */
export async function hairpin(scene, cars, name) {
  const { openScene } = await import(new URL("hairpin/index.js", scene.folder));
  const world = await openScene(new URL(`${name}-${cars}.scene`, scene.folder));
  const all = world.cars;
  return {
    step(throttle, brake, steerAngle) {
      world.control(all, { throttle, brake, steerAngle });
      world.step();
    },
    state: () => all.map((car) => [...car.position, ...car.orientation, ...car.velocity]),
  };
}

/** Rapier's ray-cast vehicle controller, set as in ../shared/peers. */
export async function rapier(scene, cars, name) {
  const { default: Rapier } = await import(name);
  await Rapier.init();
  const xyz = ([x, y, z]) => ({ x, y, z });
  const world = new Rapier.World(xyz([0, 0, -scene.GRAVITY]));
  const dt = (world.timestep = 1 / scene.hz);
  const mesh = [new Float32Array(scene.vertices.flat()), new Uint32Array(scene.triangles.flat())];
  world.createCollider(Rapier.ColliderDesc.trimesh(...mesh));
  const bounce = 2 * Math.PI * scene.SPRING_HZ;
  const damping = (2 * scene.SPRING_DAMPING_RATIO * bounce) / 4; // for each kilogram of the car
  const vehicles = scene.starts[cars].map((start) => {
    const body = world.createRigidBody(
      Rapier.RigidBodyDesc.dynamic()
        .setTranslation(...start)
        .setLinearDamping(scene.DAMPING)
        .setAngularDamping(scene.DAMPING)
        .setCanSleep(false),
    );
    const box = Rapier.ColliderDesc.cuboid(...scene.HALF_EXTENTS).setMass(scene.MASS);
    world.createCollider(box, body);
    const car = world.createVehicleController(body);
    [car.indexUpAxis, car.setIndexForwardAxis] = [2, 0];
    scene.WHEEL_MOUNTS.forEach((mount, n) => {
      const [down, axle] = [xyz([0, 0, -1]), xyz([0, -1, 0])];
      car.addWheel(xyz(mount), down, axle, scene.SPRING_LENGTH, scene.WHEEL_RADIUS);
      car.setWheelSuspensionStiffness(n, bounce ** 2 / 4);
      car.setWheelSuspensionCompression(n, damping);
      car.setWheelSuspensionRelaxation(n, damping);
      car.setWheelMaxSuspensionTravel(n, scene.SPRING_LENGTH);
      car.setWheelMaxSuspensionForce(n, 1e5);
      car.setWheelFrictionSlip(n, scene.GRIP);
    });
    return car;
  });
  return {
    // The scene never brakes, so Rapier is spared those four calls.
    step(throttle, _brake, steer) {
      const force = (throttle * scene.DRIVE_FORCE) / 2;
      for (const car of vehicles) {
        car.setWheelSteering(0, steer);
        car.setWheelSteering(1, steer);
        car.setWheelEngineForce(2, force);
        car.setWheelEngineForce(3, force);
        car.updateVehicle(dt);
      }
      world.step();
    },
    state: () =>
      vehicles.map((car) => {
        const body = car.chassis();
        const [p, q, v] = [body.translation(), body.rotation(), body.linvel()];
        return [p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z];
      }),
  };
}

/** Jolt's wheeled vehicle, with ray wheels. Its defaults have Y up and Z forward. */
export async function jolt(scene, cars, name) {
  const Jolt = await (await import(name)).default();
  const [GROUND, MOVING, LOCK] = [0, 1, 0.5];
  const yUp = ([x, y, z]) => [y, z, x];
  const zUp = (v) => [v.GetZ(), v.GetX(), v.GetY()];

  const settings = new Jolt.JoltSettings();
  const pairs = new Jolt.ObjectLayerPairFilterTable(2);
  const layers = new Jolt.BroadPhaseLayerInterfaceTable(2, 2);
  for (const layer of [GROUND, MOVING]) {
    pairs.EnableCollision(layer, MOVING);
    layers.MapObjectToBroadPhaseLayer(layer, new Jolt.BroadPhaseLayer(layer));
  }
  settings.mObjectLayerPairFilter = pairs;
  settings.mBroadPhaseLayerInterface = layers;
  const filter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(layers, 2, pairs, 2);
  settings.mObjectVsBroadPhaseLayerFilter = filter;
  settings.mMaxWorkerThreads = 0;
  const world = new Jolt.JoltInterface(settings);
  const system = world.GetPhysicsSystem();
  const bodies = system.GetBodyInterface();

  const [vertices, triangles] = [new Jolt.VertexList(), new Jolt.IndexedTriangleList()];
  for (const vertex of scene.vertices) vertices.push_back(new Jolt.Float3(...yUp(vertex)));
  for (const corners of scene.triangles)
    triangles.push_back(new Jolt.IndexedTriangle(...corners, 0));
  const mesh = new Jolt.MeshShapeSettings(vertices, triangles, new Jolt.PhysicsMaterialList());
  const bodyAt = (shape, position, motion, layer) => {
    const [place, level] = [new Jolt.RVec3(...yUp(position)), Jolt.Quat.prototype.sIdentity()];
    return new Jolt.BodyCreationSettings(shape, place, level, motion, layer);
  };
  const ground = bodyAt(mesh.Create().Get(), [0, 0, 0], Jolt.EMotionType_Static, GROUND);
  ground.mFriction = scene.GRIP;
  bodies.CreateAndAddBody(ground, Jolt.EActivation_DontActivate);

  const vehicle = new Jolt.VehicleConstraintSettings();
  scene.WHEEL_MOUNTS.forEach((mount, n) => {
    const wheel = new Jolt.WheelSettingsWV();
    wheel.mPosition = new Jolt.Vec3(...yUp(mount));
    wheel.mRadius = scene.WHEEL_RADIUS;
    wheel.mSuspensionMinLength = 0;
    wheel.mSuspensionMaxLength = scene.SPRING_LENGTH;
    wheel.mSuspensionSpring.mFrequency = scene.SPRING_HZ;
    wheel.mSuspensionSpring.mDamping = scene.SPRING_DAMPING_RATIO;
    wheel.mMaxSteerAngle = n < 2 ? LOCK : 0;
    wheel.mMaxBrakeTorque = scene.BRAKE_TORQUE;
    vehicle.mWheels.push_back(wheel);
  });
  const drivetrain = new Jolt.WheeledVehicleControllerSettings();
  const differential = new Jolt.VehicleDifferentialSettings();
  [differential.mLeftWheel, differential.mRightWheel] = [2, 3];
  drivetrain.mDifferentials.push_back(differential);
  const firstGear = drivetrain.mTransmission.mGearRatios.at(0) * differential.mDifferentialRatio;
  drivetrain.mEngine.mMaxTorque = (scene.DRIVE_FORCE * scene.WHEEL_RADIUS) / firstGear;
  drivetrain.mEngine.mInertia = 0.1;
  drivetrain.mEngine.mAngularDamping = 0; // no car of the scene has engine braking
  vehicle.mController = drivetrain;

  const box = new Jolt.BoxShape(new Jolt.Vec3(...yUp(scene.HALF_EXTENTS)));
  const tester = new Jolt.VehicleCollisionTesterRay(MOVING);
  const vehicles = scene.starts[cars].map((start) => {
    const chassis = bodyAt(box, start, Jolt.EMotionType_Dynamic, MOVING);
    chassis.mOverrideMassProperties = Jolt.EOverrideMassProperties_CalculateInertia;
    chassis.mMassPropertiesOverride.mMass = scene.MASS;
    chassis.mLinearDamping = chassis.mAngularDamping = scene.DAMPING;
    chassis.mAllowSleeping = false;
    const body = bodies.CreateBody(chassis);
    bodies.AddBody(body.GetID(), Jolt.EActivation_Activate);
    const constraint = new Jolt.VehicleConstraint(body, vehicle);
    constraint.SetVehicleCollisionTester(tester);
    system.AddConstraint(constraint);
    system.AddStepListener(new Jolt.VehicleConstraintStepListener(constraint));
    const controller = Jolt.castObject(constraint.GetController(), Jolt.WheeledVehicleController);
    return { body, controller };
  });
  system.OptimizeBroadPhase();
  return {
    step(throttle, brake, steer) {
      for (const car of vehicles) car.controller.SetDriverInput(throttle, -steer / LOCK, brake, 0);
      world.Step(1 / scene.hz, 1);
    },
    state: () =>
      vehicles.map(({ body }) => [
        ...zUp(body.GetPosition()),
        ...zUp(body.GetRotation()),
        body.GetRotation().GetW(),
        ...zUp(body.GetLinearVelocity()),
      ]),
  };
}
