"""Code that feeds a race uses no maths that one machine rounds or orders otherwise than another.

`hairpin.core.math.portable` has a replacement for most of what is refused here.
"""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

import hairpin as hp

PACKAGE = Path(hp.__file__).parent
SCANNED = ("util", "core", "content", "api", "game", "gym", "lab", "net/server", "cli")
FEED_NOTHING = {
    "lab/reports/car_report.py",
    "lab/reports/race_report.py",
    "lab/sweep/workers.py",
    "lab/sweep/table.py",
    "util/charts/line_chart.py",
    "util/charts/ticks.py",
    "content/cars/notebook.py",
    "game/app/places.py",
    "game/racing/car_controls.py",  # it is fed by a person
    "content/racing_line/plot.py",
    "content/export/map.py",
    "content/export/model.py",
    "content/particles.py",
}
# These folders are only drawn or heard, but for the road of the cup's own level.
ONLY_LOOKS = "content/scenery", "cli/templates/kart_cup"
FEED_NOTHING |= {
    path.relative_to(PACKAGE).as_posix()
    for folder in ONLY_LOOKS
    for path in PACKAGE.glob(f"{folder}/*.py")
    if path.name != "cove_road.py"
}
# These only add complex numbers, scale them, sort them and multiply them by i, which is portable.
USE_COMPLEX = {
    "content/racing_line/optimiser/curve.py",
    "content/racing_line/optimiser/road.py",
    "content/bake/triangulation.py",
}

MATHS_LIBRARY = re.compile(
    r"(a|arc)?(sin|cos|tan)h?|(a|arc)tan2|sinc|angle|exp(2|m1)?|log(2|10|1p|addexp2?|space)?"
    r"|geomspace|pow|(float_)?power|cbrt|hypot|dist|erfc?|l?gamma|hanning|hamming|blackman|kaiser"
)
FUSED_OR_REORDERED = re.compile(
    r"interp|(v|vec|tensor)?dot|inner|matmul|matvec|vecmat|einsum|sumprod|convolve|correlate"
    r"|cov|corrcoef|polyfit|roots|fft|argpartition"
)
# NumPy may change how it makes these from a generator's bits, and most call the maths library.
DRAWS = {name for name in dir(np.random.Generator) if not name.startswith("_")}
DRAWS -= {"random", "integers", "bit_generator", "spawn", "bytes", "f", "power"}
# What is portable in packages that mostly aren't. These only compare, or count.
PORTABLE_IMPORTS = {
    "numpy.typing",
    "scipy.cluster.hierarchy.DisjointSet",
    "scipy.ndimage",
    "scipy.sparse",
    "scipy.spatial.KDTree",
}
SUSPECT_PACKAGES = ("cmath", "math.", "numpy.", "pyproj", "random", "scipy", "statistics")


def counts(node):
    """Whether an expression plainly gives whole numbers, which `sum` adds exactly."""
    match node:
        case ast.GeneratorExp(item) | ast.ListComp(item):
            return counts(item)
        case ast.Call(ast.Name("map"), [ast.Name(name), *_]) | ast.Call(ast.Name(name)):
            return name in ("len", "int", "bool", "any", "all") or name.startswith("is_")
        case ast.Call(ast.Attribute(attr="count")) | ast.Compare() | ast.Constant(int()):
            return True
        case ast.BinOp(op=ast.LShift()):
            return True
        case ast.BoolOp(values=values):
            return all(map(counts, values))
    return False


def fault_in(node, compiled, complex_allowed):
    match node:
        case ast.Attribute(ast.Name("np" | "math"), name) if MATHS_LIBRARY.fullmatch(name):
            return "each system's maths library rounds this in its own way"
        case ast.Attribute(ast.Name("np" | "math"), name) if FUSED_OR_REORDERED.fullmatch(name):
            return "its rounding or its order depends on the processor"
        case ast.Attribute(ast.Attribute(attr="linalg"), name) if name != "LinAlgError":
            return "LAPACK's rounding depends on the processor"
        case ast.BinOp(op=ast.MatMult()) | ast.AugAssign(op=ast.MatMult()):
            return "BLAS's rounding depends on the processor"
        case ast.Call(ast.Attribute(owner, "dot")) if ast.unparse(owner) not in ("np", "portable"):
            return "BLAS's rounding depends on the processor"
        case ast.BinOp(ast.Constant(int()), ast.Pow(), ast.Constant(int())):
            return None
        case ast.BinOp(_, ast.Pow(), ast.Constant(int())) if compiled:
            return None  # Numba makes a product of it
        case ast.BinOp(op=ast.Pow()) | ast.AugAssign(op=ast.Pow()) | ast.Name("pow"):
            return "this calls the system's pow"
        case ast.Call(ast.Name("sum"), [terms, *_]) if not counts(terms):
            return "from Python 3.12 on, sum rounds floats otherwise: use math.fsum"
        case ast.Constant(complex()) | ast.Name("complex") if not complex_allowed:
            return "NumPy's complex products depend on the processor"
        case ast.Call(ast.Attribute(attr="argsort")) if "stable" not in ast.unparse(node):
            return 'the order of ties depends on the processor: pass kind="stable"'
        case ast.Call(ast.Attribute(owner, name)) if name in DRAWS and is_generator(owner):
            return "NumPy's versions and builds draw this differently: use random or integers"
        case ast.Call(ast.Attribute(ast.Attribute(ast.Name("np"), "random"), name)):
            return None if name == "default_rng" else "this draws from a global generator"
        case ast.Import(names) | ast.ImportFrom(names=names):
            home = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for name in (home + alias.name for alias in names):
                if name.startswith(SUSPECT_PACKAGES) and not name.startswith((*PORTABLE_IMPORTS,)):
                    return f"{name} is not known to give the same bits everywhere"
    return None


def is_generator(node):
    return re.search(r"random|rng|dice|generator", ast.unparse(node))


def faults(node, complex_allowed=False, compiled=False):
    if isinstance(node, ast.FunctionDef):
        decorators = map(ast.unparse, node.decorator_list)
        compiled = any(
            name.startswith(("formula", "stage", "entry", "reading")) for name in decorators
        )
    if reason := fault_in(node, compiled, complex_allowed):
        yield f"{node.lineno}: {ast.unparse(node)}: {reason}"
    for child in ast.iter_child_nodes(node):
        yield from faults(child, complex_allowed, compiled)


@pytest.mark.parametrize("package", SCANNED)
def test_a_package_uses_only_portable_maths(package):
    paths = {
        path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.glob(f"{package}/**/*.py")
    }
    assert paths
    found = [
        f"{name}:{fault}"
        for name in sorted(paths.keys() - FEED_NOTHING)
        for fault in faults(ast.parse(paths[name].read_bytes()), name in USE_COMPLEX)
    ]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("refused", "allowed"),
    [
        ("np.arctan2(y, x)", "portable.atan2(y, x)"),
        ("math.dist(a, b)", "math.sqrt(a)"),
        ("from math import sin", "import math"),
        ("np.interp(x, xs, ys)", "portable.interp(x, xs, ys)"),
        ("np.linalg.norm(a)", "np.linalg.LinAlgError('singular')"),
        ("a @ b", "a * b"),
        ("a.dot(b)", "portable.dot(a, b)"),
        ("def f(x): return x**2", "@formula\ndef f(x): return x**2"),
        ("@formula\ndef f(x): return x**1.5", "2**53"),
        ("sum(car.mass for car in cars)", "sum(len(car.axles) for car in cars)"),
        ("a * 1j", "a * 1.0"),
        ("np.argsort(a)", "np.argsort(a, kind='stable')"),
        ("np.random.default_rng(1).normal()", "np.random.default_rng(1).random()"),
        ("np.random.rand()", "dice.random()"),
        ("from scipy.linalg import solve", "from scipy.spatial import KDTree"),
    ],
)
def test_the_scan_tells_the_two_kinds_apart(refused, allowed):
    assert len(list(faults(ast.parse(refused)))) == 1
    assert not list(faults(ast.parse(allowed)))


def test_the_allowed_draws_are_the_generators_own_bits():
    """NumPy promises to keep the bits that a seed gives, but not what it makes of them."""
    bits = np.random.PCG64([7, 3]).random_raw(99)
    assert (np.random.default_rng([7, 3]).random(99) == (bits >> 11) / 2**53).all()
    assert (np.random.default_rng([7, 3]).integers(2**64, size=99, dtype=np.uint64) == bits).all()
