"""Car, track and tyre files, as people type, paste and save them."""

import re

import pytest

import hairpin as hp

CAR = """format = 1
name = "My Car"
[body]
mass = 1150.5
[gearbox]
mode = "manual"
[assists]
abs = false
"""
TRACK = """format = 1
name = "My Track"
surface = "gravel"
closed = false
points = [[0, 0], { x = 100.5, y = -5 }, [200, 0]]
[[kerbs]]
start = 10
end = 30
side = "left"
"""
TYRE = """[UNITS]
FORCE = 'newton'
[VERTICAL]
FNOMIN = 4000
[LONGITUDINAL_COEFFICIENTS]
PCX1 = 1.6
PDX1 = 1.1
PKX1 = 21.5
[LATERAL_COEFFICIENTS]
PCY1 = 1.3
PDY1 = 0.95
PKY1 = -15.5
PKY2 = 1.7
"""


def tyre_settings(path):
    return hp.load_car().change({"tyres.file": str(path)}).tyres


KINDS = {"car": (CAR, hp.load_car), "track": (TRACK, hp.load_track), "tyre": (TYRE, tyre_settings)}
WAYS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "capitals": lambda text: re.sub('"MY (.*)"', lambda name: name[0].title(), text.upper()),
    "curly quotes": lambda text: re.sub("[\"'](.*)[\"']", r"“\1”", text),
    "no-break spaces": lambda text: text.replace(" = ", "\u00a0=\u00a0"),
    "true minus": lambda text: text.replace("-", "−"),
    "code fence": lambda text: f"```toml\n{text}```\n",
    "indents and comments": lambda text: text.replace("\n", "  # a note\n\n\t"),
}


@pytest.fixture
def load(tmp_path):
    def load(kind, content):
        path = tmp_path / ("mine.tir" if kind == "tyre" else "mine.toml")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return KINDS[kind][1](path)

    return load


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("way", WAYS)
def test_a_file_reads_the_same_however_it_was_typed(load, kind, way):
    clean = KINDS[kind][0]
    assert load(kind, WAYS[way](clean)) == load(kind, clean)


def test_a_tyre_file_may_have_decimal_commas(load):
    assert load("tyre", TYRE.replace(".", ",")) == load("tyre", TYRE)


def test_a_keyword_may_have_spaces_and_free_text_keeps_its_case(load):
    track = load("track", TRACK.replace('"gravel"', '"old OIL"') + '[[surfaces]]\nname = "Old oil"')
    assert (track.name, track.spec.surface) == ("My Track", "Old oil")


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("car", "1150.5", "1150,5", "line 4.*'mass = 1150,5': write numbers with a decimal point"),
        ("car", "1150.5", "1150 kg", "line 4.*leave the unit out"),
        ("car", '"manual"', "manual", "line 6.*put text in quotes"),
        ("car", "[body]", '[tyres]\nfile = "C:\\my.tir"\n[body]', "write paths with /"),
        ("car", "[body]", "[body]\nMass = 900", "'mass' is given twice"),
        ("track", "end = 30", "end = .5", "line 8.*put a 0 before"),
        ("tyre", "4000", "4,000", "line 4: FNOMIN .*decimals or thousands"),
    ],
)
def test_a_typing_mistake_is_named(load, kind, old, new, message):
    with pytest.raises(hp.InputError, match=message):
        load(kind, KINDS[kind][0].replace(old, new))
