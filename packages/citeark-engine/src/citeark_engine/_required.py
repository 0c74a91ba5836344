"""What a plan's steps and experiments start from."""

from collections.abc import Iterable, KeysView

from citeark_cap.content import Plan


def needed_by(plan: Plan, names: Iterable[str]) -> KeysView[str]:
    """These steps and experiments, and then all that they require, nearest first."""
    requires = {step.id: step.requires for step in plan.steps} | {each.id: each.requires for each in plan.experiments}
    needed: dict[str, None] = {}
    wanted = list(names)
    for name in wanted:
        if name not in needed:
            needed[name] = None
            wanted += requires.get(name, ())
    return needed.keys()
