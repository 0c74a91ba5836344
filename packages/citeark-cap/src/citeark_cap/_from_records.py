"""Reads records back into typed content. Records and fields that are not known are passed over, and stay records."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any

from attrs import evolve

from citeark_cap import _json, content
from citeark_cap._codec import decoder
from citeark_cap._errors import CapError, shown
from citeark_cap._limits import Limits
from citeark_cap._records import PARTS_OF, SPLIT_OUT, Content, Kind, Names, Record, set_ref
from citeark_cap._upgrade import upgraded
from citeark_cap.roles import NODE_ROLES, RESERVED_ROLES

_TYPES = ("Entity", "Activity", "Agent", "Assertion", "Relation")

# For each reserved role: its part, the class of its body or of its rows, and the ref that such a value has.
BODIES: dict[str, tuple[str, type[Any], Callable[[Any], str] | None]] = {
    "inventory": ("inventory", content.Inventory, lambda _: "inventory"),
    "source_paper": ("inventory", content.Paper, lambda _: "paper"),
    "observation_set": ("inventory", content.Measurement, lambda row: set_ref(row.table)),
    "consistency_finding": ("inventory", content.Finding, None),
    "research_plan": ("plan", content.Plan, lambda _: "plan"),
    "source_code": ("plan", content.Code, lambda _: "code"),
    "input_data": ("plan", content.Dataset, lambda value: f"data:{value.name}"),
    "planned_step": ("plan", content.Step, lambda value: f"procedure:{value.id}"),
    "planned_experiment": ("plan", content.Experiment, lambda value: f"procedure:{value.id}"),
    "expected_outputs": ("plan", content.Target, lambda row: f"expects:{row.experiment}"),
    "reproduction": ("reproduction", content.Reproduction, lambda _: "reproduction"),
    "attempt": ("reproduction", content.Attempt, lambda value: f"attempt:{value.id}"),
    "result_set": ("reproduction", content.Result, None),
    "output_comparison": ("comparison", content.Comparison, lambda _: "comparison"),
    "claim_assessment": ("reproduction", content.ClaimAssessment, lambda value: f"assessment:{value.claim}"),
}
SETS = ("observation_set", "expected_outputs", "result_set")
_OWN_REFS = ("inventory", "paper", "text", "plan", "code", "reproduction", "comparison")
_OWN_PREFIXES = ("table", "finding", "data", "procedure", "expects", "attempt", "results", "assessment")

ParsedSets = dict[bytes, dict[str, Any]]
"""The lines of observation sets that were found well formed, under one version and the same limits."""


def _invalid(message: str) -> CapError:
    return CapError("record_invalid", message)


class _Assembler:
    def __init__(self, kind: Kind, major_version: int, limits: Limits) -> None:
        self._is_old = major_version == 1
        self.names = Names()
        self.values: dict[str, Any] = {}
        self._parts = PARTS_OF[kind]
        self._longest = limits.number_characters
        self._found: defaultdict[str, list[Any]] = defaultdict(list)
        self._bound: list[tuple[Record, content.Relation, Any, Any]] = []

    def take(self, data: dict[str, Any], line: bytes) -> None:
        ref, kind, role, part, body = map(data.get, ("ref", "type", "role", "part", "body"))
        if not (type(ref) is str and type(role) is str and kind in _TYPES and type(body) is dict):
            raise _invalid("It needs a ref, one of the five types, a role and a body.")
        if part not in self._parts:
            raise _invalid(f"This kind of CAP has no part {shown(part)}.")
        record = Record(ref, kind, role, part, line)
        self.names.add((record,))
        prefix, colon, _ = ref.partition(":")
        if self._is_old and kind != "Relation":
            cls = BODIES[role][1] if role in BODIES else content.Node
            body = upgraded(body, role, cls, SPLIT_OUT.get(cls, ()), self._longest)
        if kind != "Relation" and role in RESERVED_ROLES:
            home = "comparison" if role == "result_set" and "comparison" in self._parts else BODIES[role][0]
            if prefix == "node" or (kind, part) != (RESERVED_ROLES[role].type, home):
                raise CapError("role_invalid", f"The role {role} is kept for the format's own {home} record.")
            self.values[ref] = self._reserved(record, body)
        elif prefix in (_OWN_PREFIXES if colon else _OWN_REFS):
            raise CapError("role_invalid", f"The ref {shown(ref)} is kept for the format's own records.")
        elif part == "comparison" and (kind == "Relation" or prefix == "node"):
            raise CapError("role_invalid", "A comparison adds no object or relation to its inventory.")
        elif kind == "Relation":
            relation = self.values[ref] = decoder(content.Relation)(body, self._longest)
            if relation.role != role or prefix != "relation":
                raise _invalid("A relation's ref starts with relation:, and its body repeats its role.")
            self._bound.append((record, relation, data.get("source"), data.get("target")))
            self._found[f"{part} relations"].append(relation)
        elif prefix == "node":
            node = self.values[ref] = decoder(content.Node)(body, self._longest)
            if (ref, role) != (f"node:{node.id}", node.role) or (role in NODE_ROLES and NODE_ROLES[role].type != kind):
                raise CapError("role_invalid", "Its ref, role and type do not agree with its body.")
            self._found[f"{part} nodes"].append(node)

    def _reserved(self, record: Record, body: dict[str, Any]) -> Any:
        _, cls, ref_of = BODIES[record.role]
        decode, longest = decoder(cls, SPLIT_OUT.get(cls, ())), self._longest
        if record.role in SETS:
            # Decoded in place, and into a tuple, which JSON never gives: a line that is kept is decoded once.
            if type(body.get("rows")) is list:
                body["rows"] = tuple([decode(row, longest) for row in body["rows"]])
            if type(body.get("rows")) is not tuple:
                raise _invalid("A set needs its rows.")
            value = rows = list(body["rows"])
            self._place(record.role, rows, body.get("at"))
        else:
            value = decode(body, longest)
            rows = [value]
            self._found[record.role].append(value)
        refs = set(map(ref_of, rows)) if ref_of else set()
        if record.role == "observation_set" and "table" in body:
            table = decoder(content.Table)(body["table"], longest)
            self._found["tables"].append(table)
            refs.add(set_ref(table.label))
        if refs - {record.ref} or (record.role in SETS and not rows and not refs):
            raise _invalid("Its ref does not agree with its body.")
        return value

    def _place(self, role: str, rows: list[Any], runs: Any) -> None:
        taken = 0
        for run in runs if type(runs) is list else [None]:
            if not (type(run) is list and len(run) == 2 and type(run[0]) is type(run[1]) is int and run[1] > 0):
                raise _invalid("A set's `at` must list [start, count] pairs.")
            self._found[role].append((run[0], rows[taken : taken + run[1]]))
            taken += run[1]
        if taken != len(rows):
            raise _invalid("A set's `at` does not cover its rows.")

    def _rows(self, role: str) -> tuple[Any, ...]:
        rows: list[Any] = []
        for start, run in sorted(self._found[role], key=itemgetter(0)):
            if start != len(rows):
                raise _invalid(f"The rows of the {role} records leave a gap or overlap at place {len(rows)}.")
            rows += run
        return tuple(rows)

    def _all(self, key: str) -> tuple[Any, ...]:
        return tuple(self._found[key])

    def _one(self, role: str) -> Any:
        if not self._found[role]:
            raise _invalid(f"The {role} record is missing.")
        return self._found[role][0]

    def _root(self, role: str, **fields: Any) -> Any:
        part = BODIES[role][0]
        return evolve(
            self._one(role), nodes=self._all(f"{part} nodes"), relations=self._all(f"{part} relations"), **fields
        )

    def finish(self) -> Content:
        measurements = self._rows("observation_set")
        self.names.measurements = {row.id: row for row in measurements}
        for record, relation, source, target in self._bound:
            self._check_end(record, source, self.names.end(relation.source, relation.source_in, record.part))
            self._check_end(record, target, self.names.end(relation.target, relation.target_in, record.part))
        made: Content = self._root(
            "inventory",
            paper=self._one("source_paper"),
            measurements=measurements,
            tables=self._all("tables"),
            findings=self._all("consistency_finding"),
        )
        if "plan" in self._parts:
            made = self._root(
                "research_plan",
                inventory=made,
                code=self.values.get("code"),
                data=self._all("input_data"),
                steps=self._all("planned_step"),
                experiments=self._all("planned_experiment"),
                targets=self._rows("expected_outputs"),
            )
        if "reproduction" in self._parts:
            made = self._root(
                "reproduction",
                plan=made,
                attempts=self._all("attempt"),
                results=self._rows("result_set"),
                assessments=self._all("claim_assessment"),
            )
        if "comparison" in self._parts:
            made = evolve(self._one("output_comparison"), inventory=made, results=self._rows("result_set"))
        return made

    @staticmethod
    def _check_end(record: Record, stored: Any, bound: dict[str, str]) -> None:
        keys = ("ref", "digest", "row", "artifact")
        if type(stored) is not dict or any(stored.get(key) != bound.get(key) for key in keys):
            raise CapError("reference_invalid", f"{shown(record.ref)} is not bound to {shown(bound['ref'])} as it is.")


def from_records(
    lines: Iterable[bytes], kind: Kind, major_version: int, limits: Limits, parsed: ParsedSets
) -> tuple[Content, Names, dict[str, Any]]:
    """The content, the records by name, and the typed value (or rows) of each known record by ref.

    `parsed` is drawn on, and added to.
    """
    assembler = _Assembler(kind, major_version, limits)
    for number, line in enumerate(lines, 1):
        try:
            data = parsed.get(line) or _json.loads_object(line, "It", limits.nesting)
            assembler.take(data, line)
        except CapError as error:
            raise CapError(error.code, f"Record {number}: {error}") from None
        if data["role"] == "observation_set":
            parsed[line] = data
    return assembler.finish(), assembler.names, assembler.values
