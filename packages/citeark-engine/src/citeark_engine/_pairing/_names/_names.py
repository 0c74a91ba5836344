"""The questions that the rest of pairing asks about names."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from citeark_cap.content import Inventory, Measurement, PartName, Target
from citeark_engine._outputs import Interest, Label
from citeark_engine._pairing._names._affinity import affinity, header_affinity
from citeark_engine._pairing._names._by_name import NameProposer
from citeark_engine._pairing._names._by_recipe import RecipeProposer
from citeark_engine._pairing._names._choice import Quoter, scale_for
from citeark_engine._pairing._names._constants import against_constant
from citeark_engine._pairing._names._interest import interest_in
from citeark_engine._pairing._names._marks import names_of
from citeark_engine._pairing._names._parts import parts_of
from citeark_engine._pairing._names._readme import is_unexplained
from citeark_engine._pairing._names._vetoes import against_any_pair, against_this_pair
from citeark_engine._pairing._names._vocabulary import QUANTITIES
from citeark_engine._pairing._names._wanted import Paper
from citeark_engine._pairing._names._words import words
from citeark_engine._pairing._types import Found, Proposal, Refusal, RunOutput


class Names:
    def __init__(self, inventory: Inventory, may_quote: bool = True, *, trusts_recipe: bool = True) -> None:
        """Without `may_quote`, no reason shows a word or a value of the output."""
        self._trusts_recipe = trusts_recipe
        self._paper = Paper(inventory)
        self._quote = Quoter(may_quote)
        self._measurements = {each.id: each for each in inventory.measurements}
        self._results = [each for each in inventory.measurements if "setting" not in each.flags]

    @cached_property
    def interest(self) -> Interest:
        return interest_in([self._paper.wanted(each) for each in self._results])

    def by_recipe(self, targets: Sequence[Target], run: RunOutput) -> dict[str, Proposal | Refusal]:
        proposer = RecipeProposer(self._paper, self._measurements, run, self._quote, is_trusted=self._trusts_recipe)
        return proposer.proposals(targets)

    def by_name(self, runs: Sequence[RunOutput]) -> dict[str, Proposal | Refusal]:
        """For every measurement that is no setting. Those that a recipe names take part too, as rivals."""
        return NameProposer(self._paper, self._results, runs, self._quote).proposals()

    def veto(self, measurement: Measurement, found: Found) -> Refusal | None:
        """A name against a pair that values or layout propose. `by_recipe` and `by_name` have asked already."""
        wanted = self._paper.wanted(measurement)
        return against_any_pair(wanted) or against_this_pair(wanted, found, self._quote)

    def against_constant(self, measurement: Measurement, name: str, value: str) -> str | None:
        return against_constant(self._paper, self._paper.wanted(measurement), name, value)

    def leaves_unexplained(self, measurement: Measurement, sentence: str, names: Sequence[str]) -> bool:
        """Of a README's sentence about the data, whose files and columns have these `names`."""
        return is_unexplained(self._paper, self._paper.wanted(measurement), sentence, names)

    def scale(self, measurement: Measurement, found: Found) -> str | Refusal | None:
        """The factor from the output's unit to the paper's, where they are not the same."""
        return scale_for(self._paper.wanted(measurement), found, self._quote)

    def parts(self, measurement: Measurement, found: Found) -> dict[PartName, Proposal]:
        """Its spread, its interval's ends and its p-value, where the output names them. They stand as `found` does."""
        return parts_of(self._paper.wanted(measurement), found, "name", "confirmed", None)

    def said_of(self, measurement: Measurement) -> Mapping[str, str]:
        """The words that tell it from other numbers: each as it is compared, and as the paper prints it."""
        return names_of(self._paper.wanted(measurement))

    def lacks_quantity_of(self, cell: Measurement, sentence: Measurement) -> bool:
        """The sentence says what its number is, such as an R², and neither the cell's headers nor its caption do."""
        said = QUANTITIES.intersection(words(self._paper.wanted(sentence).clause.quantity))
        table = self._paper.wanted(cell)
        return bool(said) and said.isdisjoint((*table.own_words, *words(table.caption)))

    def affinity(self, measurement: Measurement, found: Found) -> float:
        """From 0 to 1."""
        return affinity(self._paper.wanted(measurement), found.output.labels)

    def header_affinity(self, header: tuple[str, ...], labels: Sequence[Label]) -> float:
        """From 0 to 1. It is 1 only where each level of the header is just what some label says."""
        return header_affinity(header, labels)
