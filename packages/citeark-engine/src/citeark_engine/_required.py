"""What a plan's steps and experiments start from."""

from collections.abc import Iterable

from citeark_cap.content import Plan


def needed_by(plan: Plan, names: Iterable[str]) -> set[str]:
    """These steps and experiments, and all that they require."""
    requires = {step.id: step.requires for step in plan.steps} | {each.id: each.requires for each in plan.experiments}
    needed, wanted = set(), list(names)
    while wanted:
        if (name := wanted.pop()) not in needed:
            needed.add(name)
            wanted += requires.get(name, ())
    return needed
