"""Why a number is `not_measured`: the list of reason codes."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

REASONS: Mapping[str, str] = MappingProxyType(
    {
        # No output was found for it.
        "not_run": "No experiment that could give it was run.",
        "not_found": "No output was found for it.",
        "ambiguous": "Several outputs could be this number.",
        "unreadable_output": "The output is no text, no finite number, or has an unclear decimal mark.",
        # It is no result of the code.
        "setting": "It is a setting, not a result.",
        "quoted": "The paper takes it from other work.",
        "not_a_result": "It is a threshold, or the sentence denies it.",
        # A name speaks against the output.
        "other_name": "The output names another data set or model.",
        "other_split": "The output is of another split of the data.",
        "other_quantity": "The output is another quantity, such as a median for a mean.",
        "other_setting": "The output is for another setting.",
        "other_row": "The output belongs to another row.",
        "other_unit": "The output is in a unit that cannot be converted.",
        # The pair is in doubt.
        "unconfirmed": "An output is likely this number, and a person should look.",
        "rejected": "A person said that the output is not this number.",
        "unit_unclear": "It is not clear that the output and the paper use the same unit.",
        "not_a_p_value": "The output lies outside 0 to 1, so it is no p-value.",
        "scale_in_doubt": "The caption gives a factor that the output may lack.",
        "complement_in_doubt": "The paper gives an error, and the output may be the accuracy.",
        "sign_in_doubt": "The sign may be given in words or by brackets.",
        "bound_in_words": "The paper gives a bound in words.",
        "added_after_output": "Its target was added after the output had been seen.",
        # The run does not count.
        "incomplete_run": "The run did not complete, or not every planned seed and repeat gave the number.",
        "reduced_run": "The run was smaller than the paper's.",
        "trouble": "Trouble in the run may have touched it.",
        "unwatched": "It disagrees, and the run could not be watched for trouble.",
        "later_libraries": "It disagrees, and the libraries are years later than the code.",
        "guessed_session": "It disagrees, and a repair guessed at what the author's session held.",
        "literal": "The value is typed in the code, a command or a manuscript's prose.",
        "stored_value": "The run only read the value from a shipped file.",
        # The digits cannot carry a verdict.
        "unreadable": "The printed number could not be read with certainty.",
        "coarse_output": "The output has too few digits to tell.",
        "loose_value": "The paper gives a round figure, a range or an estimate from a figure.",
        "hardware": "It is a time or an amount of memory, which depends on the machine.",
        "rounding_noise": "Both values are at the level of rounding noise.",
        "one_draw": "The code draws unseeded random numbers, and was not run often enough to tell.",
        "runs_vary": "The runs vary too much to tell.",
        "other": "The reason's text says why.",
    }
)
NOTHING_FOUND = (
    "not_found",
    "ambiguous",
    "unreadable_output",
    *(code for code in REASONS if code.startswith("other_")),
)
"""The codes of a result that was looked for in the outputs, and not found there."""


class Doubt(NamedTuple):
    """Why no verdict is given."""

    code: str
    reason: str
