"""Critter Cup, a whole kart game. Its text is in `text/`, and code here makes all the rest."""

import secrets
from pathlib import Path
from string import Template

from hairpin.cli.templates.kart_cup import cove, items, karts, music, pictures, sounds
from hairpin.cli.templates.kart_cup.modelling import object_file
from hairpin.content.formats.model.glb_writer import write_glb

_TEXT = Path(__file__).resolve().parent / "text"


def files() -> dict[str, bytes]:
    # Each copy gets its own `GAME_ID`, or all games made from this would share their progress.
    own_id = f'"critter-cup-{secrets.token_hex(4)}"'.encode()
    script = _read("game.py.in").replace(b'"critter-cup"', own_id)
    made = {"README.md": _read("README.md"), "game.py": script}
    for name in "meadow", "cove", "city":
        made[f"courses/{name}.toml"] = _read(f"{name}.toml")
    made["courses/cove.glb"] = write_glb(cove.level())

    settings = Template(_read("kart.toml.in").decode())
    for kart in karts.KARTS:
        model = karts.model_of(kart)
        made[f"karts/{kart.name}.toml"] = settings.substitute(kart.settings()).encode()
        made[f"karts/{kart.name}.glb"] = object_file(model)
        made[f"karts/{kart.name}.png"] = pictures.card(model, kart.ratings(), kart.colour)

    models = items.models()
    made |= {f"models/{name}.glb": object_file(model) for name, model in models.items()}
    for name in "banana", "missile", "turbo", "star":
        made[f"pictures/{name}.png"] = pictures.item_icon(models[name])
    made["pictures/empty.png"] = pictures.item_icon(None)
    made["pictures/trophy.png"] = pictures.portrait(models["trophy"], 128)
    made["pictures/logo.png"] = pictures.logo("Critter Cup")

    waves = music.tunes() | sounds.effects()
    return made | {f"sounds/{name}.wav": sounds.wav_file(wave) for name, wave in waves.items()}


def _read(name: str) -> bytes:
    return (_TEXT / name).read_bytes()
