"""Builds a small scene in Blender, and has real exporters write it to `samples/`.

The samples are kept, and no test runs this. It needs `pip install bpy` and npm's `gltfpack`.
"""

import math
import subprocess
import tempfile
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"


def material(bpy, name, **inputs):
    made = bpy.data.materials.new(name)
    shader = made.node_tree.nodes["Principled BSDF"]
    for key, value in inputs.items():
        shader.inputs[key.replace("_", " ")].default_value = value
    return made, shader


def add(bpy, name, paint=None):
    made = bpy.context.object
    made.name = name
    if paint:
        made.data.materials.append(paint)
    return made


def build(bpy, folder):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    picture = bpy.data.images.new("quarters", 2, 2)  # red, green, blue, white from the bottom left
    picture.pixels = [1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 1, 1, 1, 1]
    picture.filepath_raw = str(folder / "four quarters.png")
    picture.save()
    road, shader = material(bpy, "road")
    texture = road.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image, texture.interpolation = picture, "Closest"
    road.node_tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    bpy.ops.mesh.primitive_plane_add(size=20)
    add(bpy, "floor", road)

    lamp, _ = material(bpy, "lamp", Emission_Color=(1, 0.5, 0, 1), Emission_Strength=4)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(-6, 8, 0.5))
    post = add(bpy, "post", lamp)
    for x, scale in ((-2, 1), (2, -1), (6, 2)):
        copy = post.copy()
        copy.location.x, copy.scale.x = x, scale
        bpy.context.collection.objects.link(copy)
    glass, _ = material(bpy, "glass", Base_Color=(0, 0.25, 1, 1), Alpha=0.5)
    bpy.ops.mesh.primitive_plane_add(size=2, location=(0, -8, 1), rotation=(math.pi / 2, 0, 0))
    add(bpy, "pane", glass)

    bpy.ops.curve.primitive_bezier_circle_add(radius=5, location=(1, 0, 0.5))
    add(bpy, "route").data.resolution_u = 4
    bpy.ops.object.empty_add(location=(3, 4, 1), rotation=(0, 0, 0.5))
    empty = add(bpy, "trigger.boost")
    empty.scale, empty["appeal"] = (1, 2, 3), 0.5


def main():
    import bpy

    with tempfile.TemporaryDirectory() as folder:
        build(bpy, Path(folder))
        for name, draco in (("blender", False), ("draco", True)):
            bpy.ops.export_scene.gltf(
                filepath=str(SAMPLES / f"{name}.glb"),
                use_mesh_edges=True,
                export_extras=True,
                export_draco_mesh_compression_enable=draco,
            )
        bpy.ops.wm.obj_export(filepath=str(SAMPLES / "blender.obj"), path_mode="COPY")
    for name, flags in (("meshopt", "-cc -kn -ke"), ("instances", "-mi")):
        files = "-i", SAMPLES / "blender.glb", "-o", SAMPLES / f"{name}.glb"
        subprocess.run(["gltfpack", *files, *flags.split()], check=True)


if __name__ == "__main__":
    main()
