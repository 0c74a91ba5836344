"""Which caption belongs to which table. Distances are in points."""

from ..captions import Caption
from ..prose import Body
from ..shapes import Rect, Sheet, around
from .regions import Region


def pair_captions(
    sheet: Sheet, regions: list[Region], captions: list[Caption], body: Body, *, above: bool
) -> dict[Region, Caption]:
    """Nearest first, but a caption that has only one table beside it takes that one.

    `above` says where this document's captions have mostly stood so far.
    """
    obstacles: list[Rect] = [*(region for region in regions if len(region.lines) > 2), *captions]
    options = {
        (caption, region): cost + 8 * ((caption.y < region.y) != above)
        for caption in captions
        for region in regions
        if (cost := _distance(sheet, caption, region, obstacles, body)) is not None
    }
    # On a crowded page a caption may be nearer to the table before it, which leaves another caption with none.
    usual = {(caption, region): cost for (caption, region), cost in options.items() if (caption.y < region.y) == above}
    return max(map(_nearest_first, (options, usual)), key=lambda pairs: sum(c.certain for c in pairs.values()))


def _nearest_first(options: dict[tuple[Caption, Region], float]) -> dict[Region, Caption]:
    pairs: dict[Region, Caption] = {}
    while options:
        rivals = [caption for caption, _ in options]
        caption, region = min(options, key=lambda o: (not o[0].certain, options[o] - 25 * (rivals.count(o[0]) == 1)))
        pairs[region] = caption
        options = {o: cost for o, cost in options.items() if o[0] is not caption and o[1] is not region}
    return pairs


def _distance(sheet: Sheet, caption: Caption, region: Region, others: list[Rect], body: Body) -> float | None:
    rows = sum(len(line.phrases) > 1 for line in region.lines)
    if rows < 2 and not (caption.continued or (region.ruled and (rows or len(region.lines) > 1))):
        return None
    doubt = 40 if not rows else 0 if region.ruled else 12 if rows > 2 else 30
    if caption.y_overlap(region) > 0 and caption.x_overlap(region) < 0:
        return 30 - caption.x_overlap(region) + doubt if caption.x_overlap(region) > -60 else None
    gap = -caption.y_overlap(region)
    boxed = [
        s for s in sheet.drawings.shades if s.holds(caption) and s.width < 0.95 * sheet.frame.width and s.height > 40
    ]
    if boxed and gap < 150 and not any(shade.holds(region) or _is_flush(shade, region) for shade in boxed):
        return None
    left = caption.x1 < region.x0 and caption.lines[0].x1 > region.x0 - 150 and not sheet.parts(caption, region)
    if gap > (150 if caption.certain else 30) or (caption.x_overlap(region) < 0 and not left):
        return None
    between = Rect(region.x0, min(caption.y1, region.y1) + 1, region.x1, max(caption.y0, region.y0) - 1)
    text = [run for run in sheet.runs if run.prose and between.holds(run) and run.size > 0.97 * body.size]
    if len(text) > 2 or any(other not in (caption, region) and between.holds(other) for other in others):
        return None
    if any(between.holds(art) and art.height > 30 for art in sheet.drawings.art):
        return None
    return gap + doubt + 20 * left


def _is_flush(shade: Rect, region: Region) -> bool:
    """Whether the caption's box is a band along the table's edge."""
    return shade.touches(region, 12) and abs(shade.x0 - region.x0) < 12 and abs(shade.x1 - region.x1) < 12


def shared_caption(
    region: Region, pairs: dict[Region, Caption], captions: list[Caption], sheet: Sheet, body: Body
) -> Caption | None:
    """The caption of a table next to the region, of which it is then a sub-table."""
    for other, caption in sorted(pairs.items(), key=lambda pair: -pair[0].y_overlap(region)):
        beside = other.y_overlap(region) > 0 and (caption.x_overlap(region) > 0 or not sheet.parts(other, region))
        # A chart beside the table has a caption of its own.
        level = (c for c in captions if not c.of_table and c.x_overlap(other) < 0 < c.y_overlap(other))
        if beside and any(c.x_overlap(region) > 0 for c in level):
            continue
        between = Rect(region.x0, min(other.y1, region.y1), region.x1, max(other.y0, region.y0))
        text = sum(run.prose and between.holds(run) and run.size > 0.97 * body.size for run in sheet.runs)
        stacked = around([other, caption]).x_overlap(region) > 0 and text < 2 and between.height < 250
        if beside or (stacked and not any(between.y0 < c.y < between.y1 and c.x_overlap(region) > 0 for c in captions)):
            return caption
    return None
