"""A beginner's typing slip is blamed on its own line, with a hint."""

import pytest

import hairpin as hp
from hairpin.game.script_file import load_program
from hairpin.util.user_code.loading import Fault

USED = "import math\n{}\nSPEED = 20\n\nhalf = ANSWER\nhalf = half / 2\n"
CHECKED = "import math\n{}\nSPEED = 20\n\nassert 0 <= ANSWER <= 1e6, 'keep it small'\n"

SLIPS = {
    "with a point": ["59,9", "1,200", "15,000", "0,05", "2*3,14", "math.sqrt(0,8*30)", "59,9 m"],
    "**": ["20^2", "20 + 20^2 / (2 * 5)", "1.5^2", "10^-3", "(2 * 5)^0.5", "math.pi^2", "SPEED^2"],
    "unit off": ["60 m", "60m", "5 m/s²", "5 m/s^2", "25°", "0.89 s", "150 N·m", "(20 + 40) m"],
    "math.sqrt": ["sqrt(2)", "sqrt", "√2", "sqrt 2"],
    "math.pi": ["2 * pi", "2 * π"],
    "* for": ["20 × 1", "20 x 1", "2x5", "2(5)", "2 pi", "2math.pi"],
    "**2 for ²": ["20²", "20² / 10"],
    "- for −": ["−5"],
    "no gaps": ["15 000", "15'000"],
    "0 in front": ["060"],
    "0.7 for 70%": ["70%"],
    "no quotes": ['"60"'],
    "one =": ["20 + 40 = 60"],
    "after the =": [""],
    "in place of None": ["None 60"],
    "in place of v": ["v * 2"],
    "until line 3": ["SPEED * 2"],
    "True": ["true"],
}
LINES = [(f"ANSWER = {value}", hint) for hint, values in SLIPS.items() for value in values]
LINES += [
    ("ANSWER 60", "put ="),
    ("ANSWER == 60", "ANSWER = "),
    ("ANSWER: 60", "ANSWER = "),
    ("answer = 60", "did you mean ANSWER"),
    ("ANSWR = 60", "did you mean ANSWER"),
]


def load(folder, text):
    path = folder / "mine.py"
    path.write_text(text, "utf-8")
    return load_program(path)


@pytest.mark.parametrize("script", [USED, CHECKED], ids=["used", "checked"])
def test_a_slip_gets_its_own_line_and_a_hint(tmp_path, script):
    for line, hint in LINES:
        fault = load(tmp_path, script.format(f"{line}  # m: put your answer here"))
        assert (fault.line, hint in fault.hint) == (2, True), (line, fault)
        assert str(fault).endswith(f"Hint: {fault.hint}")


@pytest.mark.parametrize(
    ("value", "says"),
    [
        ("-5", "ANSWER can't be -5: keep it small"),
        ("59, 9", "ANSWER must be a number, not (59, 9)"),
        ("None", "ANSWER must be a number, not None"),
        ("math.sqrt", "ANSWER must be a number, not <built-in function sqrt>"),
    ],
)
def test_a_failed_assert_blames_the_constant(tmp_path, value, says):
    assert load(tmp_path, CHECKED.format(f"ANSWER = {value}"))[1:3] == (2, says)


def test_a_slip_that_fails_in_a_hook_is_traced_to_its_constant(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("X = 59,9\ndef on_draw(game, draw):\n    draw.dot((X, 0))\n")
    with pytest.raises(hp.InputError, match=r"line 1: line 3 can't use X: .*Hint: write decimals"):
        hp.run_script(path, 0, track="oval", sketch=hp.Sketch())


def test_pairs_and_bit_masks_are_left_alone(tmp_path):
    text = "SIZE = 800,600\nMASK = 0x14 ^ 0b10\nSEED = MASK ^ 12345\nn = 1\nn = n ^ 2\nB = MASK ^ 1"
    assert not isinstance(load(tmp_path, text), Fault)
    assert load(tmp_path, text + "\nAT = (1,2)\nAT + 1")[1::3] == (8, "")
    assert load(tmp_path, "LIMIT = 1\ndef check():\n    assert LIMIT > 2\ncheck()").line == 3
