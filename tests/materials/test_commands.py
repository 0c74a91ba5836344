import pytest

from citeark_engine._prepare import materials
from tests.support.repositories import notebook, write_files

FILES = dict.fromkeys(
    (
        *("train.py", "evaluate.py", "setup.py", "test.py", "download_data.sh", "fit.R", "ckpt.json"),
        *("exp/plot.py", "pkg/__main__.py", "tests/test_a.py", "My Study.ipynb", "paper.Rmd"),
    ),
    "",
) | {"Makefile": "install:\n\ttrue\ntables:\n\tpython train.py\ntest:\n\ttrue\nsim: sim.c\n", "run.sh": "#!/bin/sh"}

TEMPLATE = {
    "Makefile": "paper.pdf: title.tex\n\tlatexmk paper.tex\ntitle.tex:\n\t./title.py\n",
    "journal.cls": "",
    "metadata.yaml": "",
    "title.py": "open('metadata.yaml')",
}


def find_commands(code):
    return materials.find_commands(code).experiments


@pytest.fixture
def read(tmp_path):
    def read(readme, name="README.md"):
        found = find_commands(write_files(tmp_path, {**FILES, name: readme}))
        return [experiment for experiment in found if experiment.source == "readme"]

    return read


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("python evaluate.py --checkpoint ckpt.json", None),
        ("python test.py", None),
        ("CUDA_VISIBLE_DEVICES=0 python3 -u train.py --layers=[1,2] --name 'a # b; c' > log.txt 2>&1", None),
        ("python train.py --dataset MNIST | tee out.txt", None),
        ("python -m pkg --fast", None),
        ("./run.sh", None),
        ("N=2 ./train.py --fast", "N=2 python ./train.py --fast"),
        ("Rscript fit.R", None),
        ("make tables", None),
        ("""Rscript -e 'rmarkdown::render("paper.Rmd")'""", "knit paper.Rmd"),
        ("./sim 3", "make && ./sim 3"),
        ("for s in 1 2; do python train.py --seed $s; done", None),
        ("for s in 1 2\ndo\n  python train.py --seed $s\ndone", "for s in 1 2; do python train.py --seed $s; done"),
        ("(env) me@lab:~/x$ python train.py  # two hours", "python train.py"),
        ("python train.py \\\n    --epochs 3", "python train.py --epochs 3"),
        ("nohup python3.6 train.py &", "python train.py"),
        ("poetry run python train.py", "python train.py"),
        ("pip install -e . && python train.py", "python train.py"),
        ("git clone https://example.org/x.git\ncd x\npython train.py", "python train.py"),
        ("cd x/exp\npython plot.py", "cd exp && python plot.py"),
        ("export N=3\nmkdir out\npython train.py -n $N", "mkdir -p out && export N=3 && python train.py -n $N"),
        ('jupyter notebook "My Study.ipynb"', "jupyter nbconvert --to notebook --execute 'My Study.ipynb'"),
    ],
)
def test_a_run_command_is_found(read, line, expected):
    assert [experiment.commands for experiment in read(f"```bash\n{line}\n```")] == [(expected or line,)]


@pytest.mark.parametrize(
    "line",
    [
        *("pip install -r requirements.txt", "python -m pip install .", "python setup.py install", "make install"),
        *("conda env create -f environment.yml", "python -m venv env", "bash download_data.sh", "make"),
        *("wget https://example.org/run.sh", "docker run x python train.py", "python train.py --help"),
        *("pytest tests", "python -m pytest tests/test_a.py", "python tests/test_a.py", "make test", "make sure"),
        *("python train.py <dataset>", "python train.py [options]", "python train.py --model {a,b}"),
        *("python train.py --data /path/to/data", "python train.py --data DATA_DIR", "python train.py --data $DATA"),
        *("python train.py ...", "python absent.py", "python ../train.py", "jupyter lab", "train.py", "it's"),
        "exp/plot.py",
    ],
)
def test_other_lines_are_no_experiments(read, line):
    assert read(f"```\n{line}\n```") == []


def test_ids_titles_and_the_folder_follow_the_readme(read):
    found = read(
        "# Table *1*\nRun `python train.py --data cifar` and `python train.py --data mnist`.\n\n"
        "# Figures\n\n    cd exp\n\nThen `python plot.py`.\n\n# Again\n`python train.py --data cifar`, `python test.py`"
    )
    assert [(experiment.id, experiment.title, *experiment.commands) for experiment in found] == [
        ("train", "Table 1", "python train.py --data cifar"),
        ("train-mnist", "Table 1", "python train.py --data mnist"),
        ("plot", "Figures", "cd exp && python plot.py"),
        ("test", "Again", "python test.py"),
    ]
    assert all(experiment.binds_by_name for experiment in found)
    assert [experiment.requires for experiment in found] == [(), (), ("train-mnist",), ()]


@pytest.mark.parametrize(
    ("readme", "requires"),
    [
        ("```\npython train.py\npython evaluate.py\n```", ("train",)),
        ("Use either:\n```\npython train.py\npython evaluate.py\n```", ()),
        ("```\npython train.py -a\npython train.py -b\n```", ()),
        ("`python train.py --out m.pt`, then `python evaluate.py --model=m.pt`", ("train",)),
        ("`python train.py --out ckpt.json`, then `python evaluate.py ckpt.json`", ("train",)),
        ("First train:\n```\npython train.py\n```\nThen evaluate:\n```\npython evaluate.py\n```", ("train",)),
        ("1. Run `python train.py`\n2. Run `python evaluate.py`", ("train",)),
        ("# Table 1\n```\npython train.py\n```\n# Table 2\n```\npython evaluate.py\n```", ()),
    ],
)
def test_a_command_waits_for_the_one_that_makes_its_input(read, readme, requires):
    assert read(readme)[1].requires == requires


@pytest.mark.parametrize(
    ("name", "readme"),
    [
        ("README.rst", "Usage\n=====\n\n.. code-block:: bash\n\n  python train.py\n"),
        ("README.txt", "To run:\npython train.py\npython evaluate.py scores the model.\n"),
        ("readme.md", "```\r\npython train.py\r\n```".encode("utf-16")),
    ],
)
def test_other_kinds_of_readme(read, name, readme):
    assert [experiment.commands for experiment in read(readme, name)] == [("python train.py",)]


def test_the_readme_beside_the_code_is_read_if_the_top_one_has_no_command(tmp_path):
    files = {"README.md": "See Code.", "Code/README.md": "Run `python fit.py -n 3`.", "Code/fit.py": ""}
    assert [each.commands for each in find_commands(write_files(tmp_path, files))] == [
        ("cd Code && python fit.py -n 3",)
    ]


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"analysis.py": "import helpers", "helpers.py": "", "setup.py": ""}, ["python analysis.py"]),
        ({"main.py": "", "a.py": ""}, ["python main.py", "python a.py"]),
        ({"nb/a b.ipynb": notebook("1")}, ["jupyter nbconvert --to notebook --execute 'nb/a b.ipynb'"]),
        ({"Makefile": "out.csv: a.py\n\tpython a.py\n", "a.py": ""}, ["make"]),
        ({"Makefile": "test:\n\tpytest\n", "a.py": ""}, ["python a.py"]),
        ({"fit.R": 'source("functions.R")', "functions.R": ""}, ["Rscript fit.R"]),
        (
            {"model.py": "if __name__ == '__main__': pass", "table1.py": "import model"},
            ["python table1.py", "python model.py"],
        ),
        ({"data.csv": "", "installer.py": "", "requirements.R": ""}, []),
        ({"code/fit.R": 'source("utils.R")', "code/utils.R": ""}, ["cd code && Rscript fit.R"]),
        ({"code/fit.py": "open('../out/a.csv', 'w')"}, ["cd code && python fit.py"]),
        ({"code/fit.py": "open('data/a.csv')", "data/a.csv": ""}, ["python code/fit.py"]),
        ({"journal.cls": "", "main.py": "open('sample_metadata.csv')"}, ["python main.py"]),
        ({**TEMPLATE, "a.ipynb": notebook("1")}, ["jupyter nbconvert --to notebook --execute a.ipynb"]),
        ({"Makefile": "all: a.csv\n\tlatexmk p.tex\na.csv:\n\t$(PYTHON) -m study\n"}, ["make all"]),
        ({"Makefile": "paper:\n\tlatexmk p.tex\nresults:\n\tcd sim && cargo run > a.tex\n"}, ["make results"]),
        ({"Makefile": "all:\n\t@latexmk \\\n\t  p.tex # twice; slow\nclean:\n\t-$(RM) *.aux\n"}, []),
        ({**TEMPLATE, "code/fit.py": ""}, ["python code/fit.py"]),
        ({**TEMPLATE, "Makefile": f"{TEMPLATE['Makefile']}a.tex:\n\tpython fit.py\n", "fit.py": ""}, ["python fit.py"]),
        ({"Makefile": "style:\n\tflake8\ncover:\n\tpython -m pytest\n", "a.py": ""}, ["python a.py"]),
        (
            {"Makefile": "a.csv: b.csv\n\tpython a.py\nb.csv:\n\twget x\n", "a.py": "", "a.csv": "", "b.csv": ""},
            ["make -B -o b.csv"],
        ),
        ({"a.py": "print(1)", "b.py": "# see a.py\n'Run a.py first'\ndef f():\n    print('a.py')"}, ["python a.py"]),
        (
            {"a.R": "f <- function(x) {\nprint(x)\n}\nK <- 2", "b.jl": "function f()\nend", "c.jl": "f()"},
            ["julia c.jl"],
        ),
        ({"all.sh": "cd src\nRscript a.R", "src/a.R": "", "backup.sh": "cp a b"}, ["bash all.sh"]),
        (
            {"paper/paper.Rmd": "```{r, child='b.Rmd'}\n```", "paper/b.Rmd": "`r 1`", "c.Rmd": "Text"},
            ["knit paper/paper.Rmd"],
        ),
        ({"NAMESPACE": "", "R/data.R": '"cars"', "paper.qmd": "```{r}\n1\n```"}, ["knit paper.qmd"]),
        ({"NAMESPACE": "", "R/data.R": '"cars"', "R/fit.R": "library(MASS)\nprint(rlm(y ~ x))"}, ["Rscript R/fit.R"]),
        ({"study/code/a.R": "read.csv('data/a.csv')", "study/data/a.csv": ""}, ["cd study && Rscript code/a.R"]),
        ({"README.md": "For GNU Octave.", "a.m": "disp(f(1))", "f.m": "function y = f(x)\ny = x"}, ["octave a.m"]),
    ],
)
def test_without_a_readme_command_the_evident_entry_points_are_offered(tmp_path, files, commands):
    found = find_commands(write_files(tmp_path, files))
    assert [experiment.commands[0] for experiment in found] == commands
    assert all(experiment.source == "entry_point" for experiment in found)


@pytest.mark.parametrize(
    ("readme", "is_trial"),
    [
        ("```\npython train.py --epochs 1 --debug\n```", True),
        ("To check your installation, run:\n```\npython train.py -n 5\n```", True),
        ("## Smoke test\n```\npython train.py -n 5\n```", True),
        ("## Quick start\n```\npython train.py --debug-dir logs --quick=False\n```", False),
        ("## Smoke test\n```\npython train.py\n```\n## Table 1\n```\npython train.py\n```", False),
    ],
)
def test_a_trial_run_is_not_the_papers_run(read, readme, is_trial):
    (experiment,) = read(readme)
    assert (experiment.reduced is not None) == is_trial


def test_a_notebook_is_told_from_the_script_of_its_name(tmp_path):
    found = find_commands(write_files(tmp_path, {"fit.py": "print(1)  # Table 1", "fit.ipynb": notebook("1")}))
    assert [experiment.id for experiment in found] == ["fit", "fit-notebook"]


def test_steps_are_chained_by_their_files_wherever_the_readme_puts_them(tmp_path):
    files = {
        "README.md": "# A\n`python train.py`\n# B\n`python other.py`\n# C\n`python evaluate.py`",
        "train.py": "out = 'models/weights.bin'\nwith open(out, 'wb') as file:\n    pickle.dump(model, file)",
        "other.py": "print(read_csv('data.csv'))",
        "evaluate.py": "torch.load(os.path.join('models', 'weights.bin'))",
        "models/weights.bin": "",
    }
    assert [each.requires for each in find_commands(write_files(tmp_path, files))] == [(), (), ("train",)]


def test_a_step_after_one_with_blanks_is_not_the_papers_run(read):
    (experiment,) = read("```\npython train.py --data <folder>\npython evaluate.py\n```")
    assert "first runs train.py" in experiment.reduced
    spelt_out = read("```\npython train.py --data <folder>\npython train.py --data a\npython evaluate.py\n```")
    assert [(each.reduced, each.requires) for each in spelt_out] == [(None, ()), (None, ("train",))]


def test_the_context_holds_the_headings_and_what_is_said_of_the_data(read):
    remarks = ("The patient data cannot be shared.", "We use a synthetic data set.")
    (experiment,) = read(
        f"# Our code\n{' '.join(remarks)} Cite us.\n## Images\n### MNIST\nWait. Small model:\n```\npython train.py\n```"
    )
    assert (experiment.title, experiment.context) == ("MNIST", ("Images", "MNIST", "Wait.", "Small model:", *remarks))
    assert read("# Code\nTests with synthetic data validate it. `python train.py`")[0].context == ()


def test_entry_points_come_after_those_that_write_their_inputs(tmp_path):
    files = {
        "a_tables.R": 'fit <- readRDS(file.path("out", "fit.rds"))  # Table 2',
        "b_fit.R": 'd <- read.csv("clean.csv")\nsaveRDS(lm(y ~ x, d), paste0(folder, "/fit.rds"))',
        "c_clean.R": 'read_dta("private.dta") %>%\n  write_csv("clean.csv")',
        "clean.csv": "",
    }
    found = find_commands(write_files(tmp_path, files))
    assert [(each.id, each.requires) for each in found] == [("b-fit", ()), ("a-tables", ("b-fit",)), ("c-clean", ())]


def test_many_entry_points_are_ranked(tmp_path):
    files = {f"code/n{number:02}.ipynb": notebook("1") for number in range(70)}
    files |= {"code/z.ipynb": notebook("summary  # Table 3"), "old/main.py": "", "README.md": "See n69.ipynb."}
    offer = materials.find_commands(write_files(tmp_path, files))
    assert [each.id for each in offer.experiments[:3]] == ["z", "n69", "n00"]
    assert len(offer.experiments) == 60 and "A recipe can run code/n58.ipynb" in offer.notes[0]


def test_of_entry_points_that_are_as_likely_the_cheapest_comes_first(tmp_path):
    files = {"anneal.py": "while True:\n    for step in range(9): print(step)", "summary.py": "print(1)"}
    assert [each.id for each in find_commands(write_files(tmp_path, files))] == ["summary", "anneal"]


def test_a_notebook_is_offered_beside_the_readmes_example(tmp_path):
    files = {"README.md": "`python demo.py`", "demo.py": "", "other.py": "", "results.ipynb": notebook("1")}
    assert [each.id for each in find_commands(write_files(tmp_path, files))] == ["demo", "results"]


@pytest.mark.parametrize(
    ("script", "language", "command"),
    [
        ("a.do", "Stata", "stata -b do a.do"),
        ("a.m", "MATLAB", 'matlab -batch "run a.m"'),
        ("a.sas", "SAS", "sas a.sas"),
    ],
)
def test_a_licensed_language_is_named_with_the_logs_to_compare(tmp_path, monkeypatch, script, language, command):
    code = write_files(tmp_path, {script: "", "my run.log": "", "paper.log": "", "paper.tex": "", "tables/1.tex": ""})
    offer = materials.find_commands(code)
    assert offer.experiments == ()
    assert f"The code in {language} was not run" in offer.notes[-1]
    assert "citeark compare --paper PAPER --outputs tables 'my run.log' --work-dir" in offer.notes[-1]

    monkeypatch.setenv(f"CITEARK_{language.upper()}", "/opt/own/program")
    assert [each.commands for each in find_commands(code)] == [(command,)]


def test_with_nothing_to_run_the_note_says_why(tmp_path):
    (note,) = materials.find_commands(write_files(tmp_path, {"model.py": "def f():\n    pass"})).notes
    assert "only define functions" in note and "citeark recipe init" in note


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("readLines(path)", ["knit paper.Rmd", "knit z_form.Rmd", "Rscript tool.R"]),
        ("rmarkdown::render(path)", ["knit z_form.Rmd", "Rscript tool.R"]),
    ],
)
def test_a_script_hides_a_manuscript_only_if_it_can_run_one(tmp_path, script, expected):
    files = {
        "paper.Rmd": "```{r}\nfor (i in 1:2) x <- i\n```\n" + "`r x` " * 10,
        "tool.R": f'path <- "paper.Rmd"\n{script}',
    }
    files["template.Rmd"] = "Written on `r date()`."
    files["z_form.Rmd"] = "```{r}\n1\n```\n`r date()`"
    assert [each.commands[0] for each in find_commands(write_files(tmp_path, files))] == expected
