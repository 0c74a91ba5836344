"""How many of the table cells that CiteArk reports are wrong, by a blind check against their pages.

python -m benchmarks.check_pages draw FOLDER SHEETS [--cells N]
python -m benchmarks.check_pages score SHEETS

`draw` samples the cells of FOLDER's `*/paper.pdf`, flagged ones too, and boxes each on an image of its page. Some get
another row's or column's labels, which tests the judge. A person or a model then follows `SHEETS/judge/TASK.md`, and
sees no other folder. Unlike `read_headers` this needs no source, and finds what the PDF and its source both misread.
"""

import argparse
import json
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pypdfium2
from PIL import ImageDraw

from benchmarks.read_headers import DOUBTS, MOST_SILENT, SAME_LABEL, cells_of, similarity
from benchmarks.rows import at_most

PLANTED = 40
TASK = """Each item names a value with its row labels and column headers, outermost first. Its cell is boxed in red on
`N.png`, and `N-before.png` is the page before. An item is right if the cell prints that value, no label belongs to
another row, column or section, and none is missing that tells it from other cells. The spelling of symbols, marks and a
true title in front do not matter. A last header such as `[2]` or `[%]` only says which number of the cell is meant.

Write `verdicts.json`: for each item's number `null` if it is right, and otherwise
`{"is_value_right": true, "row": [...], "column": [...]}` with the true labels.
"""


def mislabelled(item, others, chance):
    side = chance.choice(["row", "column"])
    unlike = [getattr(other, side) for other in others if getattr(other, side)[-1:] != item[side][-1:]]
    return item | {side: chance.choice(unlike), "is_planted": True} if unlike else item


def draw(papers, sheets, count):
    found = {pdf: cells_of(pdf) for pdf in sorted(papers.glob("*/paper.pdf"))}
    cells = [(pdf, cell) for pdf, own in found.items() for cell in own]
    chance, pages = random.Random(0), defaultdict(list)
    for index, (pdf, cell) in enumerate(chance.sample(cells, min(count + PLANTED, len(cells)))):
        item = {"paper": pdf.parent.name, "row": cell.row, "column": cell.column, "is_planted": False}
        item["is_flagged"] = not DOUBTS.isdisjoint(cell.flags)
        if index < PLANTED:
            item = mislabelled(item, [other for other in found[pdf] if other.table == cell.table], chance)
        pages[pdf, cell.page].append((cell, item))
    (judge := sheets / "judge").mkdir(parents=True)
    key, lines = [], [TASK]
    for sheet, ((pdf, page), items) in enumerate(pages.items()):
        document = pypdfium2.PdfDocument(pdf)
        if page > 1:
            document[page - 2].render(scale=1.4).to_pil().save(judge / f"{sheet}-before.png")
        image = document[page - 1].render(scale=1.7).to_pil().convert("RGB")
        lines.append(f"\n## {sheet}.png")
        for cell, item in sorted(items, key=lambda entry: entry[0].position):
            x0, y0, x1, y1 = (share * side for share, side in zip(cell.bbox, image.size * 2, strict=True))
            ImageDraw.Draw(image).rectangle([x0 - 2, y0 - 1, x1 + 2, y1 + 1], outline="red")
            lines.append(f"{len(key)}: {cell.printed!r}; row {list(item['row'])}; column {list(item['column'])}")
            key.append(item)
        image.save(judge / f"{sheet}.png")
    (judge / "TASK.md").write_text("\n".join(lines), "utf-8")
    (sheets / "key.json").write_text(json.dumps(key), "utf-8")


def is_far_off(item, truth):
    """As `labelled` counts: another value, or labels that share under half their letter pairs with the true ones."""
    fits = (similarity(tuple(truth[side]), tuple(item[side])) for side in ("row", "column"))
    return not truth["is_value_right"] or min(fits) < SAME_LABEL


def score(sheets):
    verdicts = json.loads((sheets / "judge" / "verdicts.json").read_text("utf-8"))
    counts = Counter()
    for number, item in enumerate(json.loads((sheets / "key.json").read_text("utf-8"))):
        truth = verdicts[str(number)]
        if item["is_planted"]:
            counts.update(planted=1, caught=bool(truth))
            continue
        is_wrong, is_silent = bool(truth) and is_far_off(item, truth), not item["is_flagged"]
        counts.update(cells=1, labelled=not is_wrong, flagged=not is_silent)
        counts.update(wrong=is_wrong and is_silent, faulty=bool(truth) and is_silent)
    share = {name: 100 * counts[name] / counts["cells"] for name in ("labelled", "flagged", "wrong", "faulty")}
    print(f"{counts['cells']} cells. The judge caught {counts['caught']} of {counts['planted']} planted errors.")
    others = f"{share['faulty']:.1f} with any fault; {share['labelled']:.1f} labelled; {share['flagged']:.1f} flagged"
    return at_most("Wrong without a flag", share["wrong"], MOST_SILENT, "in 100", others)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    drawing = steps.add_parser("draw")
    drawing.add_argument("papers", type=Path)
    drawing.add_argument("sheets", type=Path)
    drawing.add_argument("--cells", type=int, default=2000)
    steps.add_parser("score").add_argument("sheets", type=Path)
    options = parser.parse_args()
    if options.step == "score":
        sys.exit(not score(options.sheets))
    draw(options.papers, options.sheets, options.cells)


if __name__ == "__main__":
    main()
