"""How many tokens understanding a paper sends, as a multiple of the paper's own. Target: at most 4 for 20 pages.

    python -m benchmarks.model_tokens [PAPER.pdf ...]

The real prompts go to a scripted server. Its reader writes, for each page, a claim and two other items in the paper's
own words, and gets a tenth of its quotes wrong; its reviewer looks one page up and faults a tenth of the entries.
A request counts in full, tools included, except for the part with which an earlier request began: providers cache
that. Tokens are those of SmolLM2's tokenizer, and the paper's own are those of its `paper.md`.
"""

import json
import re
import sys
import tempfile
from pathlib import Path

from tokenizers import Tokenizer

from benchmarks.rows import at_most
from citeark_engine import Monitor
from citeark_engine._paper import get_paper
from citeark_engine._text.quotes import readable
from citeark_engine._understand import build_inventory
from citeark_engine._understand.with_model import enrich_inventory
from tests.support.model_server import Call
from tests.support.parts import shared
from tests.support.scripted_study import Script, approve_all, quote
from tests.support.weak_model import model_file

TARGET = 4
PAPERS = ("faster-teaching", "limit-trial-diet")


def items_of(copy, inventory):
    paragraphs = [block for block in copy.document.blocks if block.kind == "paragraph" and len(block.text) > 200]
    items = []
    for index in range(3 * copy.paper.pages):
        block = paragraphs[index * len(paragraphs) // (3 * copy.paper.pages)]
        words = readable(block.text).split()
        item = {
            "id": f"finding-number-{index}",
            "role": "method" if index % 3 else "claim",
            "title": " ".join(words[: 5 if index % 3 else 16]),
            "text": " ".join(words[-(20 if index % 3 else 40) :]),
            "quotes": [quote(" ".join(words[:20]), block.page)],
            "label": " ".join(words[:3]),
            "under": "finding-number-0",
        }
        if index % 3 == 0:
            numbers = [f"m{(index * 2 + step) % len(inventory.measurements) + 1}" for step in range(4)]
            links = [{"role": "basedOn", "target": f"finding-number-{index + 1}"}]
            item |= {"numbers": numbers, "conditions": [" ".join(words[20:32])], "links": links}
        items.append(item)
    return items


def script_for(items):
    def read(seen):
        messages = seen.body["messages"]
        if len(messages) > 2:
            named = re.findall(r"^- (\S+):", messages[-1]["content"], re.MULTILINE)
            return {"items": [{**item, "label": "Fixed"} for item in items if item["id"] in named]}
        pages = set(map(int, re.findall(r"^\[page (\d+)\]", messages[1]["content"], re.MULTILINE)))
        mine = [item for item in items if item["quotes"][0]["page"] in pages]
        return {
            "items": [item if at % 10 else {**item, "quotes": [quote("not there")]} for at, item in enumerate(mine)]
        }

    def review(seen):
        if len(seen.body["messages"]) == 2:
            return Call("read_page", {"page": 2})
        verdict = approve_all(seen)
        faulted = [id_ for id_ in verdict["sound"] if id_.startswith("finding")][5::10]
        problem = "It is stated more widely than the paper states it, which is for one setting only."
        first_time = len(seen.body["messages"]) == 4
        return verdict | {"faults": [{"id": id_, "problem": problem} for id_ in faulted if first_time]}

    return Script(reader=read, reviewer=review)


def new_text(requests):
    """Each tool list and message that did not follow the same beginning in an earlier request."""
    sent = set()
    for seen in requests:
        prefix = ()
        for part in (seen.body["tools"], *seen.body["messages"]):
            prefix += (json.dumps(part),)
            if prefix not in sent:
                sent.add(prefix)
                if isinstance(part, list):
                    yield json.dumps(part, separators=(",", ":"))
                else:
                    yield part["content"] or ""
                    for call in part.get("tool_calls", ()):
                        yield json.dumps(json.loads(call["function"]["arguments"]), ensure_ascii=False)


def measure(path, tokenizer):
    with tempfile.TemporaryDirectory() as folder:
        options = {"convert": None, "cache_dir": None, "with_images": False, "allow_private_addresses": False}
        copy = get_paper(path, Path(folder) / "paper", monitor=Monitor(), **options)
        inventory = build_inventory(copy)
        items = items_of(copy, inventory)
        with script_for(items).serving() as (server, model):
            kept = len(enrich_inventory(copy, inventory, model).nodes)
        own = len(tokenizer.encode((copy.folder / "paper.md").read_text()).ids)
    sent = sum(len(tokenizer.encode(text).ids) for text in new_text(server.requests))
    print(f"{kept} of {len(items)} items kept, in {len(server.requests)} requests", file=sys.stderr)
    figure = f"`{path.parent.name}`: {copy.paper.pages} pages, {len(inventory.measurements)} numbers"
    return at_most(figure, sent / own, TARGET, "times", f"{sent:,} tokens against {own:,}")


def main():
    tokenizer = Tokenizer.from_file(str(model_file("tokenizer.json"))).compile()
    papers = [Path(name) for name in sys.argv[1:]] or [shared("papers", name, "paper.pdf") for name in PAPERS]
    met = [measure(path, tokenizer) for path in papers]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
