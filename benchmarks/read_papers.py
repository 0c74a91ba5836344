"""From PDF to signed inventory, uncached: time against PDFium's plain text and MinerU, and growth to 300 pages.

python -m benchmarks.read_papers [--papers FOLDER] [--rounds N] [--mineru HOME [--mineru-papers N]]

Every reader is given the papers one at a time in this process, and pays for the processes that it starts, which are
ended after each round. The readers take turns paper by paper, so that a machine's slow spells hit them alike, and times
are the mean of all rounds. The targets are judged on processor time, children included, which a busy machine disturbs
least; the time on the clock is shown beside it.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pypdfium2

from benchmarks.rows import at_most, row
from citeark_engine import Monitor, run_pipeline
from citeark_engine.converters._pdf._starter import close_spare

MOST_TIMES_PDFIUM, LEAST_TIMES_MINERU, MOST_GROWTH, MOST_MEGABYTES = 6, 15, 1.3, 500
# The engine and the reader are two processes, and their peaks are added.
MEMORY = """
import resource, sys, citeark_engine
from citeark_engine.converters._pdf._starter import close_spare
citeark_engine.run_pipeline(sys.argv[1], work_dir=sys.argv[2], plan_only=True)
close_spare()
peaks = sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
print(peaks / (1e6 if sys.platform == "darwin" else 1e3))
"""


def clocks():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime, time.perf_counter()


def timed(read, *paper):
    before = clocks()
    read(*paper)
    return [end - start for start, end in zip(before, clocks(), strict=True)]


def totals(readers, papers, rounds):
    """For each reader, its processor time and its time on the clock in a round. The last is CiteArk."""
    times = [[] for _ in readers]
    for _ in range(rounds):
        for paper in papers:
            for read, taken in zip(readers, times, strict=True):
                taken.append(timed(read, paper))
        times[-1].append(timed(close_spare))  # A child's time is counted only once it has ended.
    return [[sum(clock) / rounds for clock in zip(*taken, strict=True)] for taken in times]


def plain_text(paper):
    document = pypdfium2.PdfDocument(paper)
    for page in document:
        page.get_textpage().get_text_range()
    document.close()


def citeark(paper):
    with tempfile.TemporaryDirectory() as folder:
        run_pipeline(paper, work_dir=Path(folder, "study"), plan_only=True)


def citeark_anew(paper):
    """As the first paper of a process, which has to load the reader."""
    citeark(paper)
    close_spare()


def joined(papers, pages, path):
    """The papers one after another, over and over, up to `pages`."""
    whole = pypdfium2.PdfDocument.new()
    while len(whole) < pages:
        for paper in papers:
            part = pypdfium2.PdfDocument(paper)
            if wanted := min(len(part), pages - len(whole)):
                whole.import_pages(part, list(range(wanted)))
    whole.save(path)
    return path


def against_mineru(home, papers):
    from citeark_engine.converters import MineruConverter
    from citeark_engine.paper import setup_mineru

    setup_mineru(home, tier="flash")
    converter = MineruConverter(home=home, tier="flash")
    theirs, ours = totals([lambda paper: converter.convert(paper, images=None, monitor=Monitor()), citeark], papers, 1)
    ratio = theirs[0] / ours[0]
    figure = f"Speed against MinerU's flash tier, {len(papers)} papers"
    measured = f"{ratio:.0f} times ({ours[0]:.1f} s against {theirs[0]:.1f}; clock {theirs[1] / ours[1]:.0f} times)"
    return row(figure, measured, f"At least {LEAST_TIMES_MINERU}", is_met=ratio >= LEAST_TIMES_MINERU)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--papers", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "papers")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--mineru", type=Path, help="where MinerU is, or is to be, installed")
    parser.add_argument("--mineru-papers", type=int, help="time MinerU on the first few papers only")
    options = parser.parse_args()
    papers = sorted(options.papers.glob("*/paper.pdf"))
    if not papers:
        sys.exit(f"{options.papers} holds no */paper.pdf")
    pages = sum(len(pypdfium2.PdfDocument(paper)) for paper in papers)

    citeark_anew(papers[0])
    plain, ours = totals([plain_text, citeark], papers, options.rounds)
    beside, anew = totals([plain_text, citeark_anew], papers, options.rounds)
    times = f"{1000 * ours[0] / pages:.1f} ms a page against {1000 * plain[0] / pages:.1f}"
    times += f"; clock {ours[1] / plain[1]:.1f} times; {anew[0] / beside[0]:.1f} as a process's first paper"
    met = [at_most("Against PDFium's plain text", ours[0] / plain[0], MOST_TIMES_PDFIUM, "times", times)]

    with tempfile.TemporaryDirectory() as folder:
        short, long = (joined(papers, count, Path(folder, f"{count}.pdf")) for count in (pages, 300))
        once, twice = (totals([citeark], [paper], min(options.rounds, 2))[0][0] for paper in (short, long))
        growth = twice / 300 / (once / pages)
        command = [sys.executable, "-c", MEMORY, long, Path(folder, "study")]
        megabytes = float(subprocess.run(command, capture_output=True, check=True).stdout)
    met.append(at_most(f"Time a page, 300 pages against {pages}", growth, MOST_GROWTH, "times"))
    met.append(at_most("Peak memory at 300 pages, engine and reader together", megabytes, MOST_MEGABYTES, "MB"))

    if options.mineru:
        met.append(against_mineru(options.mineru, papers[: options.mineru_papers]))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
