import gc
import time
from concurrent.futures import ThreadPoolExecutor

from citeark_engine._code.syntax import nodes_of, parse_python


def test_threads_may_parse_at_once():
    def parse_at(depth):
        return parse_at(depth - 1) if depth else parse_python("total = [f(a + 1) for a in values]\n" * 200)

    def let_others_run(phase, info):
        time.sleep(0.0005)

    gc.callbacks.append(let_others_run)
    try:
        with ThreadPoolExecutor(4) as pool:
            trees = list(pool.map(parse_at, range(8)))
    finally:
        gc.callbacks.remove(let_others_run)
    assert [len(tree.body) for tree in trees] == [200] * 8


def test_magics_are_passed_over_and_old_python_has_no_nodes():
    assert [type(node).__name__ for node in nodes_of("%time\nimport os")] == ["Module", "Pass", "Import", "alias"]
    assert nodes_of("print 'old'") == []
