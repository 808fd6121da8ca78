"""Small SVG drawings. Text is escaped as it is written, so a name can never become markup."""

import re
from xml.etree import ElementTree

import numpy as np
from numpy.typing import ArrayLike

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Svg:
    """A page whose x runs right and y down. An attribute's `_` is written as `-`.

    >>> page = Svg(100, 20)
    >>> page.add("text", "a < b", font_size=9)
    >>> '<text font-size="9">a &lt; b</text>' in str(page)
    True
    """

    def __init__(self, width: float, height: float, **attributes: str | float) -> None:
        attributes |= {"width": width, "height": height, "viewBox": f"0 0 {width:g} {height:g}"}
        self._root = _element("svg", {"xmlns": "http://www.w3.org/2000/svg", **attributes})

    def add(self, tag: str, text: str | None = None, **attributes: str | float) -> None:
        """Draw an element on top of those before it."""
        element = _element(tag, attributes)
        element.text, element.tail = text and _plain(text), "\n"
        self._root.append(element)

    def path(self, *lines: ArrayLike, closed: bool = False, **attributes: str | float) -> None:
        """Draw lines, each rows of x and y. A closed line inside another is a hole."""
        moves = (
            "M" + " ".join(f"{x:.2f},{y:.2f}" for x, y in np.asarray(line).tolist()) + "Z" * closed
            for line in lines
        )
        self.add("path", None, d="".join(moves), fill_rule="evenodd", **attributes)

    def __str__(self) -> str:
        return ElementTree.tostring(self._root, encoding="unicode") + "\n"


def _element(tag: str, attributes: dict[str, str | float]) -> ElementTree.Element:
    written = {name.replace("_", "-"): _plain(value) for name, value in attributes.items()}
    return ElementTree.Element(tag, written)


def _plain(value: str | float) -> str:
    return _NOT_IN_XML.sub("\ufffd", value) if isinstance(value, str) else f"{value:.6g}"
