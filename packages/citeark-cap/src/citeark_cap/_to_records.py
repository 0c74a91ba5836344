"""Maps typed content onto records. A part's records do not depend on the parts after it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from citeark_cap import _json
from citeark_cap._codec import encoder
from citeark_cap._records import PARTS, SPLIT_OUT, Content, Names, Record, parts_of, set_ref
from citeark_cap.content import Comparison, Inventory, Plan, Reproduction, Result
from citeark_cap.roles import role_of

T = TypeVar("T")
_Draft = tuple[str, str, dict[str, Any]]
"""Ref, role and body."""


def _body(value: Any) -> dict[str, Any]:
    return encoder(type(value), SPLIT_OUT.get(type(value), ()))(value)


def _sets(rows: Sequence[T], ref_of: Callable[[T], str], first: Iterable[str] = ()) -> dict[str, dict[str, Any]]:
    """Groups rows. `at` lists `[start, count]` runs of their places in the whole list, which keeps its order."""
    sets: dict[str, dict[str, Any]] = {ref: {"rows": [], "at": []} for ref in first}
    encode = encoder(type(rows[0])) if rows else _body
    previous = None
    for place, row in enumerate(rows):
        ref = ref_of(row)
        if ref != previous:
            body, run, previous = sets.setdefault(ref, {"rows": [], "at": []}), [place, 0], ref
            body["at"].append(run)
        body["rows"].append(encode(row))
        run[1] += 1
    return sets


def _inventory(inventory: Inventory) -> Iterator[_Draft]:
    yield "inventory", "inventory", _body(inventory)
    yield "paper", "source_paper", _body(inventory.paper)
    tables = [(set_ref(table.label), table) for table in inventory.tables]
    sets = _sets(inventory.measurements, lambda row: set_ref(row.table), dict(tables))
    for ref, table in tables:
        yield ref, "observation_set", sets[ref] | {"table": _body(table)}
    for ref in sorted(sets.keys() - dict(tables)):
        yield ref, "observation_set", sets[ref]
    for number, finding in enumerate(inventory.findings, 1):
        yield f"finding:{number}", "consistency_finding", _body(finding)


def _plan(plan: Plan) -> Iterator[_Draft]:
    yield "plan", "research_plan", _body(plan)
    if plan.code:
        yield "code", "source_code", _body(plan.code)
    for dataset in plan.data:
        yield f"data:{dataset.name}", "input_data", _body(dataset)
    for step in plan.steps:
        yield f"procedure:{step.id}", "planned_step", _body(step)
    for experiment in plan.experiments:
        yield f"procedure:{experiment.id}", "planned_experiment", _body(experiment)
    for ref, body in _sets(plan.targets, lambda row: f"expects:{row.experiment}").items():
        yield ref, "expected_outputs", body


def _results(inventory: Inventory, results: Sequence[Result]) -> Iterator[_Draft]:
    tables = {row.id: row.table for row in inventory.measurements}
    for ref, body in _sets(results, lambda row: f"results:{set_ref(tables.get(row.measurement))}").items():
        yield ref, "result_set", body


def _reproduction(reproduction: Reproduction) -> Iterator[_Draft]:
    yield "reproduction", "reproduction", _body(reproduction)
    for attempt in reproduction.attempts:
        yield f"attempt:{attempt.id}", "attempt", _body(attempt)
    yield from _results(reproduction.plan.inventory, reproduction.results)
    for assessment in reproduction.assessments:
        yield f"assessment:{assessment.claim}", "claim_assessment", _body(assessment)


def _record(part: str, kind: str, ref: str, role: str, body: dict[str, Any], **ends: dict[str, str]) -> Record:
    line = _json.dumps({"ref": ref, "type": kind, "role": role, "part": part, "body": body, **ends})
    return Record(ref, kind, role, part, line)


def to_records(content: Content, of_inventory: Sequence[Record] = ()) -> list[Record]:
    """`of_inventory` are the records of its inventory, where they were made before."""
    names = Names()
    names.add(of_inventory)
    names.measurements = {row.id: row for row in parts_of(content)[0].measurements}
    drafters: tuple[Callable[[Any], Iterator[_Draft]], ...] = (_inventory, _plan, _reproduction)
    for part, value, draft in zip(PARTS, parts_of(content), drafters, strict=True):
        if value is None:
            break
        if part == "inventory" and of_inventory:
            continue
        drafts = [*draft(value), *((f"node:{node.id}", node.role, _body(node)) for node in value.nodes)]
        names.add(_record(part, role_of(role).type, ref, role, body) for ref, role, body in drafts)
        for number, relation in enumerate(value.relations, 1):
            source = names.end(relation.source, relation.source_in, part)
            target = names.end(relation.target, relation.target_in, part)
            ref = f"relation:{part}:{number}"
            names.add([_record(part, "Relation", ref, relation.role, _body(relation), source=source, target=target)])
    if isinstance(content, Comparison):
        drafts = [("comparison", "output_comparison", _body(content)), *_results(content.inventory, content.results)]
        names.add(_record("comparison", role_of(role).type, ref, role, body) for ref, role, body in drafts)
    return list(names.records.values())
