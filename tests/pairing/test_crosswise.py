"""Names that no output uses are learnt from the other pairs."""

from citeark_engine._assess import assess_outputs
from citeark_engine._io.blobs import BlobStore
from tests.support.binding import attempt, sentence
from tests.support.documents import inventory, table
from tests.support.pairing import compared, not_matching, table_of

LOG = """\
plot = 1
gain 61.2741 loss 74.9312 yield 58.0463
slope 4.50634 p 0.03417

plot = 2
gain 83.4159 loss 69.7728 yield 91.3307
slope 5.84381 p 0.01592
"""
TABLE = table_of([["61.27", "74.93", "58.05"], ["83.42", "69.77", "91.33"]])


def paper(first, second):
    marked = "Alder grew (slope = «{}», p = «{}»), and Birch did too (slope = «{}», p = «{}»)."
    return [*TABLE, *sentence(marked.format(*first, *second))]


def test_swapped_tests_do_not_match():
    results = compared(paper(("5.844", "0.016"), ("4.506", "0.034")), LOG)
    assert set(not_matching(results)) == {"text0", "text1", "text2", "text3"}
    look = results["text0"]
    assert (look.reason_code, look.observed, look.if_confirmed) == ("unconfirmed", "4.50634", "differs")
    assert '"Alder"' in look.reason
    assert results["text1"].observed == "0.03417"


def test_the_same_tests_in_their_order_match():
    assert not not_matching(compared(paper(("4.506", "0.034"), ("5.844", "0.016")), LOG))


def test_names_that_stand_nowhere_else_say_nothing():
    assert not not_matching(compared(paper(("5.844", "0.016"), ("4.506", "0.034"))[len(TABLE) :], LOG))


def test_a_sentence_that_swaps_two_cells_does_not_match(tmp_path):
    cells = table(["", "Mean", "Top"], ["Recall", "71.42", "88.15"], ["Speed", "41.27", "59.63"])
    read = inventory(cells, "Recall and speed were 41.27 and 71.42, respectively.")
    output = {"scores.csv": "measure,mean,top\nrecall,71.421,88.152\nspeed,41.268,59.634\n"}
    blobs = BlobStore(tmp_path)
    results = assess_outputs(read, attempt(blobs, output).evidence, blobs=blobs)
    assert [result.verdict for result in results[:4]] == ["matches"] * 4
    assert [(result.reason_code, result.observed) for result in results[4:]] == [
        ("unconfirmed", "71.421"),
        ("unconfirmed", "41.268"),
    ]
