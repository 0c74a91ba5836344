"""What is written is read back exactly, and nothing else verifies."""

import io
import itertools
import json
import os
import subprocess
import tracemalloc
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, get_args, get_origin

import attrs
import pytest
import rfc8785
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

import citeark_cap
from citeark_cap import CapError, _json, content
from citeark_cap._codec import decoder, encoder, without_none
from citeark_cap._records import SPLIT_OUT
from tests.support import caps
from tests.support.parts import program

TEXT = st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from('"\\%[]{}:\n\u2028😀\ufffd'), max_size=8)
INTEGERS = st.integers(-(2**53) + 1, 2**53 - 1)
SCALARS = {str: TEXT, int: INTEGERS, bool: st.booleans(), float: st.floats(0, 1)}
DECIMALS = st.decimals(allow_nan=False, allow_infinity=False, places=2, min_value=-999, max_value=999).map(str)


def values(annotation, **fixed):
    origin, arguments = get_origin(annotation), get_args(annotation)
    if inner := without_none(annotation):
        return st.none() | values(inner)
    if origin is Annotated:
        return DECIMALS if arguments[1] == "decimal" else st.binary(max_size=2).map(caps.sha256)
    if origin is Literal:
        return st.sampled_from(arguments)
    if origin is tuple:
        return (
            st.lists(values(arguments[0]), max_size=2).map(tuple)
            if ... in arguments
            else st.tuples(*map(values, arguments))
        )
    if origin is Mapping:
        return st.dictionaries(TEXT, values(arguments[1]), max_size=2)
    if annotation in SCALARS:
        return SCALARS[annotation]
    fields = {field.name: values(field.type) for field in attrs.fields(annotation) if field.name not in fixed}
    return st.builds(annotation, **fields, **fixed)


CLASSES = [cls for cls in vars(content).values() if isinstance(cls, type) and cls not in SPLIT_OUT]


@settings(max_examples=120)
@given(st.one_of([values(cls) for cls in CLASSES]))
def test_every_value_comes_back_equal_from_bytes_that_rfc8785_agrees_with(value):
    line = _json.dumps(encoder(type(value))(value))
    assert line == rfc8785.dumps(json.loads(line))
    assert decoder(type(value))(_json.loads_object(line, "It", 32), 200) == value


def is_canonical(line):
    try:
        value = json.loads(line)
        return isinstance(value, dict) and rfc8785.dumps(value) == line
    except ValueError:
        return False


def test_json_is_accepted_exactly_when_rfc8785_writes_it_so():
    text = rfc8785.dumps({"a": [0, {}, {"a": None, "b c": -1}], "b": ['": ', "\\", "", "\n\x1f\\u0061"]}).decode()
    pieces = [*' \t\r\n"\\:,{}[]-0az', "", '"a":0,', ',"a":0', r"\/", r"\n", r"\u000a", r"\u000b", r"\u001F", r"\u0061"]
    for place, piece, cut in itertools.product(range(len(text) + 1), pieces, (0, 1)):
        line = (text[:place] + piece + text[place + cut :]).encode()
        if is_canonical(line):
            assert _json.loads_object(line, "It", 32) == json.loads(line)
        else:
            with pytest.raises(CapError):
                _json.loads_object(line, "It", 32)


@settings(max_examples=15)
@given(
    numbers=st.lists(
        values(content.Measurement, page=st.integers(1, 9), table=st.sampled_from([None, "Table 1", "Таблица 2"])),
        max_size=5,
        unique_by=lambda number: number.id,
    ),
)
def test_generated_plans_round_trip(tmp_path_factory, numbers):
    tables = (content.Table(label="Empty"), content.Table(label="Table 1"))
    inventory = content.Inventory(paper=caps.inventory().paper, measurements=tuple(numbers), tables=tables)
    experiments = tuple(content.Experiment(id=name, commands=("true",)) for name in "ab")
    targets = tuple(content.Target(measurement=each.id, experiment="ab"[n % 2]) for n, each in enumerate(numbers))
    plan = content.Plan(inventory=inventory, experiments=experiments, targets=targets)
    cap = citeark_cap.read(caps.write_cap(plan, tmp_path_factory.mktemp("plan") / "plan.cap"))
    assert cap.content == plan
    assert all(record.line == rfc8785.dumps(record.to_json()) for record in cap.records.values())


@settings(max_examples=200)
@given(data=st.data())
def test_no_change_to_a_member_verifies(members, data):
    name = data.draw(st.sampled_from(sorted(members)))
    start = data.draw(st.integers(0, len(members[name])))
    changed = (
        members[name][:start] + data.draw(st.binary(max_size=2)) + members[name][start + data.draw(st.integers(0, 2)) :]
    )
    if changed != members[name]:
        with pytest.raises(CapError):
            citeark_cap.read(caps.pack(members | {name: changed}))


def test_each_kind_round_trips_and_shares_its_earlier_records(chain):
    inventory, plan, result = map(citeark_cap.read, chain)
    assert [inventory.content, plan.content, result.content] == [caps.inventory(), caps.plan(), caps.reproduction()]
    assert inventory.records.items() < plan.records.items() < result.records.items()
    assert (inventory.plan, plan.reproduction, result.links) == (None, None, {"reproduces": plan.digest})


def test_a_matrix_is_one_record(tmp_path):
    cells = tuple(caps.cell(f"m{n}", f"{n}.50", f"Row {n}", "Score") for n in range(196))
    cap = citeark_cap.read(
        caps.write_cap(content.Inventory(paper=caps.inventory().paper, measurements=cells), tmp_path / "m.cap")
    )
    assert list(cap.records) == ["inventory", "paper", "table:Table 1"]
    assert cap.inventory.measurements == cells


def test_reads_a_path_bytes_a_file_and_a_pipe(chain, result):
    data = chain[2].read_bytes()
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(data)
    with chain[2].open("rb") as file, os.fdopen(reading, "rb") as pipe:
        for source in (str(chain[2]), data, bytearray(data), io.BytesIO(data), file, pipe):
            cap = citeark_cap.read(source)
            assert cap.digest == result.digest
            assert cap.open_blob(caps.sha256(caps.LOG)).read() == caps.LOG


@pytest.mark.parametrize("how", [["zip", "-qr", "../again.cap", "."], ["zip", "-qr0", "../again.cap", "../study"]])
def test_a_cap_that_was_unzipped_and_zipped_again_verifies(chain, result, tmp_path, how):
    subprocess.run([program("unzip", "unzip"), "-q", chain[2], "-d", tmp_path / "study"], check=True)
    program("zip", "zip")
    inside = how[-1] == "."
    subprocess.run(
        how if inside else [*how[:2], "again.cap", "study"], cwd=tmp_path / "study" if inside else tmp_path, check=True
    )
    cap = citeark_cap.read(tmp_path / "again.cap")
    assert cap.digest == result.digest
    assert all(path.name.isascii() for path in tmp_path.rglob("*"))
    assert cap.reproduction.attempts[0].evidence[1].name == "résumé.csv"


def test_a_file_name_that_the_file_system_decomposed_is_still_the_planned_file(tmp_path):
    study = caps.reproduction()
    ran = caps.attempt(outputs=[(unicodedata.normalize("NFD", "résumé.csv"), caps.SCORES)])
    assert citeark_cap.read(caps.write_cap(evolve(study, attempts=(ran,)), tmp_path / "r.cap")).counts.measured == 3


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (
            lambda study: evolve(study, results=(evolve(study.results[0], verdict="close"), *study.results[1:])),
            "verdict_mismatch",
        ),
        (lambda study: evolve(study, results=study.results[1:]), "reference_invalid"),
        (lambda study: evolve(study, attempts=study.attempts * 2), "reference_invalid"),
        (lambda study: evolve(study, notes=(0.5,)), "record_invalid"),
        (lambda study: evolve(study, notes=(Path(),)), "record_invalid"),
        (lambda study: evolve(study, notes=("\udce9",)), "record_invalid"),
        (
            lambda study: evolve(study, attempts=(caps.attempt(outputs=[("stdout", b"not stored")]),)),
            "blob_unavailable",
        ),
    ],
)
def test_write_refuses_what_read_would_and_keeps_the_old_file(tmp_path, change, code):
    path = tmp_path / "study.cap"
    path.write_bytes(b"earlier")
    with pytest.raises(CapError) as caught:
        caps.write_cap(change(caps.reproduction()), path)
    assert caught.value.code == code
    assert path.read_bytes() == b"earlier"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["blobs", "study.cap"]


def test_a_large_blob_is_streamed_and_its_last_number_is_read(tmp_path):
    log = b"." * (40 << 20) + b"\n" + caps.SCORES
    study, blob = caps.reproduction(), caps.sha256(log)

    def moved(sample):
        shift = len(log) - len(caps.SCORES)
        return evolve(sample, blob=blob, span=(sample.span[0] + shift, sample.span[1] + shift))

    results = tuple(evolve(result, samples=tuple(map(moved, result.samples))) for result in study.results)
    study = evolve(study, attempts=(caps.attempt(outputs=[("résumé.csv", log)]),), results=results)
    tracemalloc.start()
    try:
        cap = citeark_cap.read(caps.write_cap(study, tmp_path / "large.cap", blobs=[log]))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert cap.counts.measured == 3
    assert peak < 12 << 20


def test_a_blob_of_a_file_that_was_replaced_is_refused(members, tmp_path):
    path, name = tmp_path / "study.cap", caps.sha256(caps.LOG)
    path.write_bytes(caps.pack(members))
    cap = citeark_cap.read(path)
    path.write_bytes(caps.pack(members | {f"blobs/sha256/{name}": b"other"}))
    with pytest.raises(CapError, match="changed"):
        cap.open_blob(name)


def test_one_writer_gives_the_files_that_write_gives_and_checks_each_anew(tmp_path, result):
    plan, signer = result.plan, caps.SIGNER
    first, *others = plan.inventory.measurements
    corrected = evolve(plan.inventory, measurements=(evolve(first, value="12.5"), *others))
    writer = citeark_cap.Writer(signer=signer)
    for each in (plan.inventory, plan, plan, corrected, plan):
        writer.write(each, tmp_path / "kept.cap")
        citeark_cap.write(each, tmp_path / "fresh.cap", signer=signer)
        assert (tmp_path / "kept.cap").read_bytes() == (tmp_path / "fresh.cap").read_bytes()
    with pytest.raises(CapError, match="nowhere"):
        writer.write(evolve(plan, targets=(evolve(plan.targets[0], measurement="nowhere"),)), tmp_path / "kept.cap")
