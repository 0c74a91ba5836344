"""A comparison: the paper against outputs that the user already has."""

import tempfile
from pathlib import Path

from citeark_cap.content import Comparison, Evidence, Inventory
from citeark_cap.summary import shown_cost
from citeark_engine._assess import assess_outputs
from citeark_engine._errors import InputError
from citeark_engine._io.blobs import BlobStore
from citeark_engine._io.files import sha256_of
from citeark_engine._outputs import AsciiNumbers, byte_chunks, extract_text
from citeark_engine._pipeline._context import Context
from citeark_engine._pipeline._model_pairs import STAGE, proposer_for_outputs
from citeark_engine._pipeline._output_files import LeftOut, OutputFiles
from citeark_engine._text.wording import counted


def compare_with_outputs(study: Context, inventory: Inventory) -> Comparison:
    study.enter("assess")
    left_out, outputs = LeftOut(), []
    skip = (study.workspace.root, study.parts.cache_dir)
    with tempfile.TemporaryDirectory(dir=study.workspace.private) as scratch:
        for name, path in OutputFiles(inventory, study.inputs, left_out, skip=skip, scratch=Path(scratch)):
            study.monitor.raise_if_cancelled()
            try:
                outputs.append(_evidence(path, name, study.workspace.blobs))
            except InputError as error:
                left_out.unreadable(str(error))
    notes = left_out.notes()
    if not outputs:
        raise InputError(f"There is no output to compare with. {' '.join(notes) or 'The folder is empty.'}")
    for note in notes:
        study.monitor.emit("warning", note)
    study.monitor.emit("info", f"Comparing with {counted(len(outputs), 'file')}.")
    propose = proposer_for_outputs(study, inventory)
    results = assess_outputs(inventory, outputs, blobs=study.workspace.blobs, propose=propose)
    notes += tuple(f"Pairing by {cost.model} cost {shown_cost([cost])}." for cost in study.models.costs(STAGE))
    return Comparison(inventory=inventory, outputs=tuple(outputs), results=results, notes=notes)


def _evidence(path: Path, name: str, blobs: BlobStore) -> Evidence:
    text = extract_text(path, name)
    with path.open("rb") as file:
        chunks = AsciiNumbers((chunk.data for chunk in byte_chunks(file)) if text is None else [text])
        sha256, size = blobs.add(chunks)
    original = sha256_of(path) if text is not None or chunks.has_changed else None
    return Evidence(kind="file", name=name, sha256=sha256, size=size, extracted_from=original)
