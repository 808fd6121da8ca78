"""Parsing XML from a stranger: no entity is expanded, nothing is fetched, and size is limited."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from hairpin.util.errors import InputError, brief

MAX_ELEMENTS, MAX_DEPTH = 3_000_000, 100


def parse_xml(text: str, kind: str) -> Element:
    """The root element, which must be named `kind`. Tags are in lower case, with no prefix."""
    if text.count("<") - text.count("</") > MAX_ELEMENTS:
        raise InputError(f"it has more than the limit of {MAX_ELEMENTS:,} elements")
    builder, open_tags = TreeBuilder(), list[str]()
    names: dict[str, str] = {}  # so that the elements share their names' strings

    def start(name: str, attributes: dict[str, str]) -> None:
        if name not in names:
            names[name] = name.rpartition(":")[2].lower()
        open_tags.append(names[name])
        if len(open_tags) > MAX_DEPTH:
            raise InputError(f"its elements are nested more than {MAX_DEPTH} deep")
        builder.start(open_tags[-1], attributes)

    def refuse_doctype(*_: object) -> None:
        raise InputError(f"it has a <!DOCTYPE>, which a {kind} file may not: remove it")

    # The text is decoded already, whatever its declaration says. Namespaces are not resolved,
    # since programs often use a prefix that they never declare.
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, builder.data
    parser.EndElementHandler = lambda _: builder.end(open_tags.pop())
    parser.StartDoctypeDeclHandler = refuse_doctype  # only there can an entity be declared
    document = text.lstrip()
    try:
        parser.Parse(document.encode(errors="replace"), True)
    except expat.ExpatError as error:
        line = error.lineno + text.count("\n", 0, len(text) - len(document))
        cause = expat.ErrorString(error.code)
        raise InputError(f"line {line}: this can't be read as {kind}: {cause}") from None
    root = builder.close()
    if root.tag != kind.lower():
        raise InputError(f"this is not {kind}: its first element is {brief(root.tag)}")
    return root
