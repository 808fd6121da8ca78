import json
import struct

import pytest
import yaml
from exported import export, hairpin, run
from levels import building

import hairpin as hp
from hairpin.content.formats.model.load import load_model
from hairpin.pack.export.files import find_targets
from hairpin.pack.export.plugins import plugins

MACH_O, X86_64, ARM64 = 0xFEEDFACF, 0x01000007, 0x0100000C


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--for rust", "--for must be c, csharp or js"),
        ("--for c --target windows", "windows-x86_64"),
        ("--for c --target wasm", "use --for js"),
        ("--for js --target linux-arm64", "takes no --target"),
        ("--for js --cars 0", "--cars"),
        ("--for js --driver mine.py", "--driver is Python"),
        ("--for js --kind tank", "tank"),
        ("--for js nowhere.toml", "no such file"),
    ],
)
def test_bad_flags_write_nothing(tmp_path, capsys, flags, message):
    assert hairpin("export", "-o", tmp_path / "out", *flags.split()) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_another_race_replaces_the_first_and_keeps_an_edited_game(tmp_path, capsys):
    first = (export("js", tmp_path) / "race.scene").read_bytes()
    (tmp_path / "racer" / "main.js").write_text("// mine")
    capsys.readouterr()
    assert hairpin("export", "proving-ground", "--for", "js", "-o", tmp_path, "--json") == 0
    printed = capsys.readouterr()
    assert {"LICENSE", "README.md", "level.glb"} <= set(json.loads(printed.out)["files"])
    assert "racer/main.js" in printed.err
    assert (tmp_path / "racer" / "main.js").read_text() == "// mine"
    assert (tmp_path / "race.scene").read_bytes() != first

    assert hp.load_track("proving-ground").props
    parts = {part.name for part in load_model(tmp_path / "level.glb").parts}
    assert "ground.tarmac" in parts
    assert "solid.cone" not in parts


@pytest.mark.slow
def test_a_mesh_level_keeps_its_own_model_and_is_never_overwritten(tmp_path, capsys):
    centre = building.ring(60)
    parts = building.ribbon("road", centre, 10), building.block("house", (0, 0, 2), (4, 4, 4))
    level = building.export(tmp_path / "level.glb", *parts)
    assert hairpin("export", "--for", "js", "-o", tmp_path) == 2
    assert "overwrite level.glb" in capsys.readouterr().err

    out, flags = tmp_path / "out", ("--cars", 2, "--laps", 1, "--kind", "kart")
    assert hairpin("export", level, "--for", "js", "-o", out, *flags) == 0
    assert [part.name for part in load_model(out / "level.glb").parts] == ["road", "house"]
    results = json.loads(run("node", "example.mjs", folder=out))["results"]
    assert [row["status"] for row in results] == ["finished"] * 2


def test_every_target_is_laid_out_for_unity(tmp_path):
    """The libraries are only headers here, since a build for each would take minutes."""
    libraries = {}
    for target in find_targets("csharp", ["all"]):
        processor = ARM64 if "arm64" in target.name else X86_64
        libraries[target.name] = tmp_path / target.name / f"library{target.suffix}"
        libraries[target.name].parent.mkdir()
        libraries[target.name].write_bytes(struct.pack("<III", MACH_O, processor, 0))
    files = plugins(libraries)
    for name, player in [
        ("linux-x64/library.so", "Linux64"),
        ("linux-arm64/library.so", None),
        ("win-x64/library.dll", "Win64"),
        ("osx/library.dylib", "OSXUniversal"),
    ]:
        assert f"Plugins/{name}" in files
        meta = yaml.safe_load(files[f"Plugins/{name}.meta"])["PluginImporter"]
        enabled = [one["first"] for one in meta["platformData"] if one["second"]["enabled"]]
        assert enabled == ([{"Editor": "Editor"}, {"Standalone": player}] if player else [])

    universal = files["Plugins/osx/library.dylib"]
    assert struct.unpack_from(">II", universal) == (0xCAFEBABE, 2)
    parts = list(struct.iter_unpack(">5I", universal[8:48]))
    assert {part[0] for part in parts} == {X86_64, ARM64}
    for processor, _, offset, _, alignment in parts:
        assert struct.unpack_from("<II", universal, offset) == (MACH_O, processor)
        assert offset % 2**alignment == 0
