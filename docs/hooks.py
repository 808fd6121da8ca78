"""MkDocs hooks: the members that the reference shows, and pages for files outside docs/."""

import inspect
import os
import pkgutil
import re
from pathlib import Path

import griffe
import typer
from mkdocs.structure.files import File, InclusionLevel
from pydantic import BaseModel
from typer.cli import get_docs_for_click

from hairpin.cli.app import app
from hairpin.core.channel import Reading
from hairpin.core.readings import CarReadings, WheelReadings

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
LISTED = re.sub(r"(?m)^hp\.", "hairpin.", (ROOT / "tests/public_names.txt").read_text()).split("\n")
DIRECTIVE = re.compile(r"^::: (\S+)$", re.MULTILINE)
DOCTEST = re.compile(r"^>>> .*(\n.+)*", re.MULTILINE)
LINK_UPWARDS = re.compile(r"(?<=\]\()\.\./[^)#]+")


def public_members(path):
    """Those in the list of public names, and every entry in the table of readings."""
    listed = {line[len(path) + 1 :] for line in LISTED if re.fullmatch(rf"{path}\.\w+", line)}
    readings = inspect.getmembers(pkgutil.resolve_name(path), lambda x: isinstance(x, Reading))
    return sorted(listed | {name for name, _ in readings})


class RuntimeDocstrings(griffe.Extension):
    """Documents what the source alone doesn't show: readings, and the fields of settings."""

    def on_instance(self, *, obj, **_):
        if obj.docstring:  # Markdown would take a doctest for a quotation
            obj.docstring.value = DOCTEST.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)

    def on_package(self, *, pkg, **_):
        for table in CarReadings, WheelReadings:
            documented = pkg.modules_collection[f"{table.__module__}.{table.__name__}"]
            for name, reading in vars(table).items():
                if isinstance(reading, Reading):
                    kind = f"float[{reading.width}]" if reading.parts else reading.kind.__name__
                    text = griffe.Docstring(reading.__doc__)
                    documented[name] = griffe.Attribute(name, annotation=kind, docstring=text)
        for export, model in inspect.getmembers(pkgutil.resolve_name("hairpin"), inspect.isclass):
            if issubclass(model, BaseModel):
                for name, field in model.model_fields.items():
                    if field.description:
                        pkg[export][name].docstring = griffe.Docstring(field.description)


def with_options(directive):
    """A class shows only its public members, and its constructor only if that is public too."""
    path = directive[1]
    constructed = any(line.startswith(f"{path}(") for line in LISTED)
    hidden = inspect.isclass(pkgutil.resolve_name(path)) and not constructed
    return (
        f"::: {path}\n    options:\n      members: {public_members(path) or False}\n"
        f"      merge_init_into_class: {not hidden}\n"
    )


def commands():
    command = typer.main.get_command(app)
    text = get_docs_for_click(obj=command, ctx=typer.Context(command), name="hairpin")
    return text[text.index("\n## ") :]


def outside_target(page, link):
    """The file or folder that a link leads to, from the root, if that is outside docs/."""
    target = (page.parent / link).resolve()
    return None if target.is_relative_to(DOCS) else target.relative_to(ROOT)


def listing(target):
    """A page that shows a file, or every TOML file in a folder."""
    path = ROOT / target
    text = f"# `{target.as_posix()}`\n"
    for file in sorted(path.glob("*.toml")) if path.is_dir() else [path]:
        text += f"\n## {file.name}\n" if path.is_dir() else ""
        text += f"\n````{file.suffix[1:]}\n{file.read_text('utf-8')}````\n"
    return text


def on_files(files, config):
    targets = {
        outside_target(Path(page.abs_src_path), link)
        for page in files.documentation_pages()
        for link in LINK_UPWARDS.findall(page.content_string)
    }
    for target in sorted(targets - {None}):
        name, hidden = f"source/{target.as_posix()}.md", InclusionLevel.NOT_IN_NAV
        files.append(File.generated(config, name, content=listing(target), inclusion=hidden))


def on_page_markdown(markdown, page, **_):
    if page.file.generated_by:
        return markdown
    source = Path(page.file.abs_src_path)

    def relink(link):
        target = outside_target(source, link[0])
        if target is None:
            return link[0]
        return Path(os.path.relpath(DOCS / f"source/{target}.md", source.parent)).as_posix()

    markdown = DIRECTIVE.sub(with_options, LINK_UPWARDS.sub(relink, markdown))
    return re.sub("<!-- commands -->", lambda _: commands(), markdown)
