import csv
import io

import pytest

from lexmend_service.audit.edit_export import write_edits
from lexmend_service.audit.edit_review import EditInContext


def export_edit(original="teh", before="", after=""):
    file = io.BytesIO()
    write_edits(file, [EditInContext(original, "the", 1, 0.98765432, 7, before, after, "ordinary")])
    return file.getvalue().decode()


def test_row_is_one_line_with_the_edit_in_context():
    [line] = export_edit(before='Say "où",\n', after=" \u202edoor\ud83d").splitlines()
    context = r'Say "où",\n[teh → the] \u202edoor\ud83d'
    assert next(csv.reader([line])) == ["7", "ordinary", "0.9877", "teh", "the", context]


@pytest.mark.parametrize("delimiter", [",", ";"])
@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "＝1", "a;=1", 'a;"=1'])
def test_no_cell_starts_a_formula(text, delimiter):
    [cells] = csv.reader([export_edit(text, before=text)], delimiter=delimiter)
    assert not [cell for cell in cells if cell.lstrip('" \t').startswith(("=", "+", "-", "@", "＝"))]


@pytest.mark.parametrize("word", ["7e57", "true", "False", "mar1", "dec 25"])
def test_word_that_looks_like_a_number_a_boolean_or_a_date_stays_text(word):
    assert next(csv.reader([export_edit(word)]))[3] == f"'{word}"
