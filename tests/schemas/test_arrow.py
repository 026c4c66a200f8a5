import json

from hypothesis import given
from hypothesis import strategies as st

from docmt.schemas import arrow
from docmt.schemas.document import Document, Origin, Segment

ORIGIN = Origin(key="k", digest="d", position=0, path="a.jsonl", format="jsonl")
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
UNKNOWN = st.dictionaries(st.sampled_from(["extra", "key", "path", "origin", "done", "x"]), VALUES)


@given(UNKNOWN, UNKNOWN, st.integers() | st.text(), st.text())
def test_unknown_fields_and_ids_come_out_as_they_went_in(outer, inner, id_, source):
    row = outer | {"id": id_, "segments": [inner | {"source": source, "flags": [], "edits": []}]}

    table = arrow.to_table([Document.model_validate(row).located(ORIGIN)])
    [back] = arrow.from_table(table)

    assert table.schema == arrow.SCHEMA
    assert back.origin == ORIGIN
    assert json.dumps(json.loads(back.to_json()), sort_keys=True) == json.dumps(row, sort_keys=True)


def test_every_field_has_a_column():
    segment = arrow.SCHEMA.field("segments").type.value_type
    assert set(arrow.SCHEMA.names) == {*Origin.model_fields, *Document.model_fields, "extra"}
    assert {field.name for field in segment} == {*Segment.model_fields, "extra"}
