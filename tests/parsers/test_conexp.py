"""Parsing Concept Explorer's .cex files."""

import pytest

import fastfca as ff
from fastfca.parsers.conexp import parse_conexp

CONTEXT = """<Context Identifier="0" Type="Binary">
<Attributes>
<Attribute Identifier="7"><Name>warm</Name></Attribute><Attribute Identifier="0"><Name>dry</Name></Attribute>
</Attributes>
<Objects>
<Object><Name>dune</Name>
<Intent><HasAttribute AttributeIdentifier="7"/><HasAttribute AttributeIdentifier="0"/></Intent></Object>
<Object><Name>marsh</Name><Intent><HasAttribute AttributeIdentifier="7"/></Intent></Object>
<Object><Name>floe</Name><Intent/></Object>
</Objects>
</Context>"""
DOCUMENT = f"<ConceptualSystem><Contexts>{CONTEXT}</Contexts></ConceptualSystem>"


def test_names_are_in_file_order():
    context = parse_conexp(DOCUMENT.encode(), "a.cex")
    assert (context.objects, context.attributes) == (["dune", "marsh", "floe"], ["warm", "dry"])


def test_crosses_refer_to_attributes_by_identifier():
    context = parse_conexp(DOCUMENT.encode(), "a.cex")
    assert (context.object_indices.tolist(), context.attribute_indices.tolist()) == ([0, 0, 1], [0, 1, 0])


@pytest.mark.parametrize("encoding", ["utf-8", "iso-8859-1", "utf-16"])
def test_declared_encoding_is_used(encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>{DOCUMENT.replace("dune", "düne")}'
    assert parse_conexp(text.encode(encoding), "a.cex").objects[0] == "düne"


INVALID_DOCUMENTS = {
    "DOCTYPE": (f'<!DOCTYPE ConceptualSystem [<!ENTITY a "b">]>{DOCUMENT}', "DOCTYPE"),
    "two contexts": (DOCUMENT.replace(CONTEXT, CONTEXT * 2), "2 contexts"),
    "no context": (DOCUMENT.replace(CONTEXT, ""), "no context"),
    "truncated": (DOCUMENT[:-9], "damaged or cut"),
    "unknown encoding": (f'<?xml version="1.0" encoding="x"?>{DOCUMENT}', "unknown encoding"),
    "unknown identifier": (DOCUMENT.replace(' Identifier="7"', ' Identifier="8"'), "'dune'.*Identifier '7'"),
    "repeated identifier": (DOCUMENT.replace(' Identifier="7"', ' Identifier="0"'), "repeated Identifier"),
    "missing name": (DOCUMENT.replace("<Name>marsh</Name>", ""), "Object 2 has no Name"),
}


@pytest.mark.parametrize(("text", "message"), INVALID_DOCUMENTS.values(), ids=INVALID_DOCUMENTS)
def test_invalid_document_is_rejected_with_the_cause(text, message):
    with pytest.raises(ff.InputError, match=message):
        parse_conexp(text.encode(), "a.cex")
