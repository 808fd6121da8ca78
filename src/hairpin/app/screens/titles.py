"""What a list calls each car or track in it."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from hairpin.app.widgets import theme
from hairpin.util.user_code.loading import showable


def titles(sources: Iterable[str]) -> dict[str, str]:
    """For built-in names and paths. Files that would share a title are told apart by their folders.

    >>> list(titles(["proving-ground", "a/Icy heart.toml", "oval", "a/oval.toml"]).values())
    ['Proving ground', 'Icy heart', 'Oval', 'Oval (a)']
    """
    paths = {source: Path(source) for source in sources}
    plain = {source: _in_words(path.stem) for source, path in paths.items()}
    found = dict(plain)
    for detail in (lambda path: path.parent.name, str):
        uses = Counter(found.values())
        for source, path in paths.items():
            if uses[found[source]] > 1 and path.suffix:
                found[source] = f"{plain[source]} ({detail(path) or path.name})"
    return {source: showable(title) for source, title in found.items()}


def _in_words(stem: str) -> str:
    return theme.capital(stem if " " in stem else stem.replace("-", " "))
