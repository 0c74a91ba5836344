"""Each obstacle is a small repository that fails as it is shipped."""

from pathlib import Path

import pytest
from attrs import evolve

from citeark_engine import Monitor
from citeark_engine._environment import Try, next_try
from citeark_engine._environment._conda import Conda
from citeark_engine._environment.ecosystems.r import R
from citeark_engine._environment.repairs import MOST_TRIES

pytestmark = pytest.mark.usefixtures("index")

DATA = {"data/scores.csv": "7"}


@pytest.mark.parametrize(
    "path",
    [
        *("/Users/ada/study/data/scores.csv", "/home/ada/study/data/scores.csv", "/data/scores.csv"),
        *("C:\\Users\\ada\\study\\data\\scores.csv", "C:/Users/ada/data/scores.csv", "~/Dropbox/study/scores.csv"),
        *("data\\scores.csv", "Data/Scores.CSV", "scores.csv", "/workspace/Data/scores.csv"),
    ],
)
def test_the_authors_path_leads_to_the_shipped_file(study, path):
    done = study({**DATA, "main.py": f"import os\nprint(open(os.path.expanduser({path!r})).read())"})
    assert (done.output, done.kinds, done.tries) == ("7", ["path"], 2)
    assert (done.copy / "main.py").read_text() == (done.code / "main.py").read_text()


@pytest.mark.parametrize(
    ("path", "shipped"),
    [
        ("test/scores.csv", ["train/scores.csv"]),
        ("scores.csv", ["synthetic/scores.csv"]),
        ("/secure/scores.csv", ["demo/scores.csv"]),
        ("scores.csv", ["data/scores.csv", "input/scores.csv"]),
        ("real/scores.csv", ["scores.csv"]),
    ],
)
def test_a_file_that_may_be_another_is_not_put_in_its_place(study, path, shipped):
    done = study({**dict.fromkeys(shipped, "7"), "main.py": f"print(open({path!r}).read())"}, fails=True)
    assert (done.repairs, done.tries) == ([], 1)


def test_one_repair_serves_all_the_files_of_the_authors_folder(study):
    main = "top = '/Users/ada/study/'\nfor n in 'ab':\n    print(open(top + 'data/' + n + '.csv').read())\n"
    done = study({"data/a.csv": "1", "data/b.csv": "2", "main.py": main + "open(top + 'out/sum.txt', 'w').write('3')"})
    assert (done.output, (done.copy / "out/sum.txt").read_text(), done.tries) == ("1\n2", "3", 2)


def test_a_move_to_the_authors_folder_leads_to_the_repository(study):
    done = study({**DATA, "main.py": "import os\nos.chdir('/Users/ada/study')\nprint(open('data/scores.csv').read())"})
    assert done.output == "7"


@pytest.mark.parametrize(
    ("path", "command"),
    [("../data/scores.csv", "python src/fit.py -n 1"), ("data/scores.csv", "cd src && python fit.py")],
)
def test_a_script_is_started_in_the_right_folder(study, executor, path, command):
    done = study({**DATA, "src/fit.py": f"print(open({path!r}).read())"}, command, executor=executor)
    assert (done.output, done.kinds) == ("7", ["folder"])


def test_output_folders_are_made(study, executor):
    main = "for k in (1, 2):\n    open('out/runs/%d_fit.csv' % k, 'w').write('1')\nopen('tables/a.tex', 'w').write('2')"
    done = study({"main.py": main}, executor=executor)
    assert [repair.message for repair in done.repairs] == ["Made the folder out/runs.", "Made the folder tables."]
    assert (done.copy / "tables/a.tex").read_text() == "2"


def test_windows_line_endings_are_fixed(study):
    done = study({"run.sh": "set -e\r\npython main.py\r\n", "main.py": "print(7)\r\n"}, "bash run.sh")
    assert (done.output, done.kinds) == ("7", ["line_endings"])


def test_the_repositorys_own_module_is_put_on_the_path(study):
    done = study({"lib/helper.py": "x = 7", "src/fit.py": "import helper; print(helper.x)"}, "python src/fit.py")
    assert (done.output, done.kinds) == ("7", ["path"])


def test_the_module_that_the_error_names_is_installed_as_of_the_date(study):
    done = study({"main.py": "exec('import al' + 'pha; print(alpha.version)')"}, as_of="2020-07-01")
    assert (done.output, done.kinds, done.record.packages["alpha"]) == ("2.0", ["library"], "2.0")


def test_a_module_that_no_index_has_ends_the_tries(study):
    done = study({"main.py": "import alpha\nexec('import del' + 'ta')"}, fails=True)
    assert (done.repairs, done.tries) == ([], 1)


@pytest.mark.parametrize(
    ("error", "names"),
    [
        ("there is no package called ‘data.table’", {"data.table"}),
        ("Error: Dependency package(s) 'one','Two2' not available.", {"one", "Two2"}),
        ("ERROR: dependencies ‘one’, ‘two’ are not available for package ‘own’", {"one", "two"}),
        ('The packages "one", "two", and "three" are required to plot.', {"one", "two", "three"}),
        ("Package `one` must be installed", {"one"}),
        ("package ‘one’ was built under R version 4; method 'two' not available", set()),
    ],
)
def test_the_r_packages_that_an_error_names(error, names):
    assert R.lacked(error) == names


OWN = {"DESCRIPTION": "Package: own\nVersion: 1\nDepends: R (>= 3.6.0)\nImports: late, stats\n"}


@pytest.mark.parametrize(
    ("lacked", "forced"),
    [("absent", []), ("late", [["r-base", "r-late"]]), ("own", [["r-base", "r-late", "r-own"]])],
)
def test_r_is_built_again_only_if_that_can_bring_the_package(study, monkeypatch, lacked, forced):
    """conda-forge is a stand-in, which installs nothing and got `late` after the day."""
    asked = []

    def create(self, prefix, wish, dates):
        asked.append(wish)
        prefix.source.mkdir(parents=True, exist_ok=True)
        return None, [], [] if "r-late" in wish.forced else ["r-late"]

    monkeypatch.setattr(Conda, "create", create)
    command = f"echo \"there is no package called '{lacked}'\" >&2; false && Rscript main.R"
    study({"main.R": "absent::f(own::g())", **OWN}, command, fails=True)
    assert "r-base>=3.6.0" in asked[0].specs
    assert [list(wish.forced) for wish in asked[1:]] == forced


def test_an_absent_package_that_a_function_attaches_is_passed_over(study):
    error = "Error in library(extra) : there is no package called 'extra'"
    environment = study({"main.py": ""}, "true").prepared
    environment = evolve(environment, sought={"R": ["extra"]})
    assert [each.kind for each in next_try(Try(environment, ("true",)), error, Monitor()).repairs] == ["absent_package"]


def test_code_that_is_older_than_its_commit_gets_earlier_libraries(study):
    done = study({"main.py": "from alpha import dropped; print(dropped)"}, as_of="2021-01-01")
    assert (done.output, done.kinds, done.record.as_of) == ("7", ["earlier_libraries"], "2020-01-02")


def test_typesetting_is_passed_over(study):
    done = study(
        {"run.sh": "set -e\nPATH=${PATH//:\\/usr\\/bin/}\ntectonic a.tex\ntest -f a.pdf\necho 7"}, "bash run.sh"
    )
    assert (done.output, done.kinds) == ("7", ["typesetting"])


PYPLOT = {"matplotlib/__init__.py": "", "matplotlib/pyplot.py": "def plot(*_):\n    raise ValueError('no font')"}


def test_a_statement_that_only_draws_is_passed_over(study):
    main = "import matplotlib.pyplot as plt\ndef main():\n    for k in (1, 2):\n        plt.plot(k)\n        print(k)\n"
    done = study({**PYPLOT, "main.py": main + "if __name__ == '__main__':\n    main()"})
    assert (done.output, done.kinds) == ("1\n2", ["drawing", "drawing"])


@pytest.mark.parametrize(
    "main",
    [
        "import matplotlib.pyplot as plt\ncounts = [0]\ncounts = plt.plot()\nprint(counts)",
        "def fit_and_plot():\n    raise ValueError\nfit_and_plot()\nprint(1)",
    ],
)
def test_a_statement_that_may_compute_is_not_passed_over(study, main):
    assert study({**PYPLOT, "main.py": main}, fails=True).output == ""


def test_the_tries_are_bounded(study):
    main = "import os\nfor n in range(20):\n    os.mkdir('d%d/e' % n)"
    assert study({"main.py": main}, fails=True).tries == MOST_TRIES


def test_the_users_own_stata_runs_and_its_errors_count(study, tmp_path, monkeypatch):
    """The program is a stand-in, which logs the do-file as Stata would log its output."""
    (program := tmp_path / "stata18/stata-mp").parent.mkdir()
    program.write_text('#!/bin/sh\ncp "$3" "${3%.do}.log"')
    program.chmod(0o755)
    monkeypatch.setenv("CITEARK_STATA", str(program))
    assert study({"a.do": "mean 7"}, "stata -b do a.do && cat a.log").output == "mean 7"
    assert "r(601);" in study({"a.do": "file not found\nr(601);\n"}, "stata -b do a.do", fails=True).errors


@pytest.mark.skipif(not Path("/usr/bin/Rscript").exists(), reason="needs the system's R")
def test_r_code_may_choose_the_fonts_of_windows(study, monkeypatch):
    def create(self, prefix, wish, dates):
        prefix.source.mkdir(parents=True, exist_ok=True)
        return None, [], []

    monkeypatch.setattr(Conda, "create", create)
    assert study({"main.R": 'windowsFonts(A = windowsFont("Arial"))\ncat(7)'}, "Rscript main.R").output == "7"


def test_a_module_that_is_not_to_be_had_stops_only_its_use(study, index):
    main = "import nowhere.maps as maps\nfrom nowhere import fit\nfrom nowhere.all import *\nprint(42)\nprint(fit(1))"
    done = study({"main.py": main}, fails=True)
    assert (done.output, done.kinds, done.tries) == ("42", ["absent_package"], 2)
    assert done.errors.endswith("No module named 'nowhere'\n")


@pytest.mark.parametrize(
    ("address", "output"),
    [("main/data/a.csv", "4"), ("b.csv", "2"), ("a.csv", ""), ("c.csv", ""), ("d.csv", "5"), ("e.csv", "")],
)
def test_a_download_gets_the_one_shipped_file_that_fits(study, address, output):
    main = f"from urllib.request import urlretrieve\nurlretrieve('https://example.invalid/{address}', 'data/b.csv')\n"
    files = {"data/a.csv": "4", "demo/a.csv": "9", "data/b.csv": "2", "demo/c.csv": "7"}
    files |= {"Files/data-raw/d.csv": "5", "data_sample/e.csv": "6"}
    done = study({"main.py": main + "print(open('data/b.csv').read())", **files}, fails=not output)
    assert (done.output, set(done.kinds)) == (output, {"address"})
