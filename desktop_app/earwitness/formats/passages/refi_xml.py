"""What REFI-QDA's two kinds of file share: their XML, and the tree of codes in it."""

import re
import uuid
from collections.abc import Sequence

from lxml import etree
from lxml.etree import _Element as Element

from earwitness.domain.characters import legible
from earwitness.domain.errors import InputError
from earwitness.domain.studies.options import Option
from earwitness.formats.passages.code_tree import ListedCode

__all__ = ["Element", "add", "add_codes", "as_bytes", "codes_in", "guid_for", "guid_of", "new_root", "parsed"]

_OUR_GUIDS = uuid.UUID("5d0c3f0e-7a53-4a0b-9d0e-2f6b1c8e4a71")
# The standard has no place for examples, so they end a code's description.
_EXAMPLES = re.compile(r"(?:\A|\n\n)Examples:((?:\n- .*(?:\n  .*)*)+)\Z")


def parsed(xml: bytes) -> Element:
    """Returns the root of a file, with the namespaces taken off its tags. No entity is expanded or fetched."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, huge_tree=False, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(xml, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"its XML is damaged ({error.msg}). Export it again.") from error
    if root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
        raise InputError("its XML declares a document type, which REFI-QDA files do not. Export it again.")
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def guid_of(element: Element, attribute: str = "guid") -> str:
    """Returns a GUID in one spelling. Programs differ in its case and its braces."""
    return element.get(attribute, "").strip(" {}").lower()


def codes_in(root: Element) -> list[tuple[Element, ListedCode]]:
    """Returns each code of a project or a codebook, parents first."""
    places: dict[Element | None, int] = {}
    found = []
    for at, element in enumerate(root.iterfind(".//Codes//Code")):
        places[element] = at
        definition = legible(element.findtext("Description") or "").strip()
        examples: tuple[str, ...] = ()
        if ending := _EXAMPLES.search(definition):
            examples = tuple(filter(None, (each.replace("\n  ", "\n").strip() for each in ending[1].split("\n- "))))
            definition = definition[: ending.start()]
        found.append(
            (element, ListedCode(element.get("name", ""), places.get(element.getparent()), definition, examples))
        )
    return found


def guid_for(*parts: object) -> str:
    """Returns the GUID of whatever these name, which is the same in every export."""
    return str(uuid.uuid5(_OUR_GUIDS, repr(parts)))


def new_root(tag: str, namespace: str, **attributes: str) -> Element:
    """Starts a file."""
    cleaned = {name: legible(value) for name, value in attributes.items()}
    return etree.Element(f"{{{namespace}}}{tag}", cleaned, nsmap={None: namespace})  # type: ignore[dict-item]


def add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    """Appends an element in its parent's namespace, and returns it."""
    cleaned = {name: legible(value) for name, value in attributes.items()}
    element = etree.SubElement(parent, f"{{{etree.QName(parent).namespace}}}{tag}", cleaned)
    element.text = legible(text) or None
    return element


def add_codes(parent: Element, codes: Sequence[Option], scope: str) -> dict[str, str]:
    """Appends `Code` elements, and returns their GUIDs by value. `codes` has each parent before its children."""
    elements = {"": parent}
    guids = {}
    for code in codes:
        value = str(code.value)
        guids[value] = guid_for(scope, "code", value)
        elements[value] = add(elements[code.parent], "Code", guid=guids[value], name=code.label, isCodable="true")
        description = code.anchor
        if code.examples:
            lines = ["- " + example.replace("\n", "\n  ") for example in code.examples]
            description = "\n".join([description, "", "Examples:", *lines]).strip()
        if description:
            add(elements[value], "Description", description)
    return guids


def as_bytes(root: Element) -> bytes:
    """Returns a file as UTF-8, with line feeds and no byte order mark."""
    return b'<?xml version="1.0" encoding="utf-8"?>\n' + etree.tostring(root, encoding="utf-8", pretty_print=True)
