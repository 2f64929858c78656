"""Concept Explorer's .cex: XML that lists the attributes, and each object with the identifiers of its attributes."""

from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from ..array_types import Array
from ..errors import InputError
from ..messages import format_value


class ConExpContext(NamedTuple):
    objects: list[str]
    attributes: list[str]
    #: The object and the attribute of each cross.
    object_indices: Array
    attribute_indices: Array


class _DoctypeError(Exception):
    pass


class _TreeBuilder(ElementTree.TreeBuilder):
    def doctype(self, name: str, public_id: str | None, system_id: str | None) -> None:
        # A DOCTYPE can define entities that expand to any size.
        raise _DoctypeError


def parse_conexp(content: bytes, name: str) -> ConExpContext:
    """Return the one context of a file. Names are in the file's order, and may repeat."""
    contexts = _parse_xml(content, name).findall("Contexts/Context")
    if not contexts:
        raise InputError("this ConExp file has no context", location=name)
    if len(contexts) > 1:
        problem = f"this ConExp file has {len(contexts):,} contexts"
        raise InputError(problem, location=name, hint="Save each context in a file of its own")
    (context,) = contexts
    attributes = context.findall("Attributes/Attribute")
    objects = context.findall("Objects/Object")
    attribute_names = _get_names(attributes, name)
    object_names = _get_names(objects, name)
    index_by_identifier = {attribute.get("Identifier"): index for index, attribute in enumerate(attributes)}
    if None in index_by_identifier or len(index_by_identifier) < len(attributes):
        raise InputError("an Attribute has a missing or repeated Identifier", location=name)
    object_indices = []
    attribute_indices = []
    for object_index, element in enumerate(objects):
        identifiers = [cross.get("AttributeIdentifier") for cross in element.iterfind("Intent/HasAttribute")]
        for identifier in dict.fromkeys(identifiers):
            if identifier not in index_by_identifier:
                location = f"{name}, object {format_value(object_names[object_index])}"
                raise InputError(f"no Attribute has the Identifier {format_value(identifier)}", location=location)
            object_indices.append(object_index)
            attribute_indices.append(index_by_identifier[identifier])
    return ConExpContext(
        object_names, attribute_names, np.array(object_indices, np.int64), np.array(attribute_indices, np.int64)
    )


def _parse_xml(content: bytes, name: str) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(content.lstrip(), ElementTree.XMLParser(target=_TreeBuilder()))
    except _DoctypeError:
        raise InputError("a ConExp file must not have a DOCTYPE", location=name, hint="Delete it") from None
    # The last two are for a declared encoding that expat does not support.
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{name} is a damaged or cut ConExp file ({error})") from None


def _get_names(elements: list[ElementTree.Element], file_name: str) -> list[str]:
    names = [element.findtext("Name", "").strip() for element in elements]
    if "" in names:
        index = names.index("")
        raise InputError(f"{elements[index].tag} {index + 1} has no Name", location=file_name)
    return names
