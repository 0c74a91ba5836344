"""Environments from PyPI and conda-forge themselves."""

import json

import pytest

from citeark_engine._code.notebooks import read_notebook
from tests.support.repositories import notebook

pytestmark = pytest.mark.slow

VERSIONS = "import sys, {0}; print('%d.%d %s' % (sys.version_info[0], sys.version_info[1], {0}.__version__))"


@pytest.fixture(scope="module")
def cache_dir(tmp_path_factory):
    """Shared, so that each Python is downloaded once."""
    return tmp_path_factory.mktemp("cache")


def test_imports_alone_give_the_python_and_libraries_of_the_day(study, executor):
    done = study({"main.py": VERSIONS.format("yaml")}, executor=executor, as_of="2021-04-01")
    assert done.output == "3.8 5.4.1"
    assert done.record.python.startswith("3.8.")
    assert any(list(mount.source.rglob("yaml/__pycache__/*.pyc")) for mount in done.prepared.mounts)


def test_old_pins_in_a_later_commit_get_the_python_that_they_need(study):
    done = study({"main.py": VERSIONS.format("numpy"), "requirements.txt": "numpy==1.16.4"}, as_of="2022-01-01")
    assert done.output == "3.7 1.16.4"


@pytest.mark.parametrize(("date", "expected"), [("2020-07-01", "3.7 1.15.0"), ("2018-07-01", "3.6 1.11.0")])
def test_setup_py_is_built_in_the_sandbox(study, date, expected):
    files = {
        "setup.py": "from setuptools import setup\nsetup(name='own', packages=['own'], install_requires=['six'])",
        "own/__init__.py": "from six import __version__",
        "examples/main.py": VERSIONS.format("own"),
    }
    assert study(files, "python examples/main.py", as_of=date).output == expected


def test_an_environment_exported_on_another_system(study):
    exported = (
        "channels: [defaults]\ndependencies:\n- libcxx=4.0.1=hcfea43d_1\n- python=3.7.4=h359304d_1\n"
        "- six=1.12.0=py37_0\n- pip:\n  - toml\n"
    )
    done = study({"main.py": VERSIONS.format("six"), "environment.yml": exported}, as_of="2020-01-01")
    assert (done.output, done.record.packages["toml"]) == ("3.7 1.12.0", "0.10.0")


def test_a_version_that_conda_forge_lacks_comes_from_the_package_index(study):
    files = {"main.py": VERSIONS.format("six"), "environment.yml": "dependencies: [python=3.7, six=1.8.0]"}
    assert study(files, as_of="2020-01-01").output == "3.7 1.8.0"


def test_a_package_with_no_wheel_is_built_with_tools_that_still_work(study):
    files = {"main.py": VERSIONS.format("docopt"), "requirements.txt": "docopt"}
    done = study(files, as_of="2018-07-01")
    assert (done.output, done.record.as_of) == ("3.6 0.6.2", "2018-07-01")


def test_python_2(study):
    assert study({"main.py": "import six\nprint 1 / 2, six.__version__"}, as_of="2016").output == "0 1.10.0"


def test_python_2_takes_a_later_release_only_of_what_needs_one(study):
    done = study(
        {"main.py": "import cycler, six\nprint six.__version__", "requirements.txt": "cycler>=0.10"}, as_of="2016-01"
    )
    assert (done.output, done.record.as_of, done.record.packages["cycler"]) == ("1.10.0", "2016-01-31", "0.10.0")


def test_python_2_with_the_pip_of_its_day(study):
    files = {"main.py": "import six\nprint six.__version__", "environment.yml": "dependencies: [python=2.7, pip=8]"}
    assert study(files, as_of="2017-09-25").output == "1.11.0"


def test_a_notebook_runs_afresh_and_prints_its_text(study):
    outputs = [{"output_type": "stream", "name": "stdout", "text": "accuracy: 0.99\n"}]
    cells = [
        {"cell_type": "code", "source": source, "metadata": {}, "outputs": outputs, "execution_count": 1}
        for source in ("print('accuracy:', 3 / 4)", "6 * 7")
    ]
    kernel = {"kernelspec": {"name": "conda-env-mine", "display_name": "mine", "language": "python"}}
    saved = json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 2})
    command = "jupyter nbconvert --to notebook --execute a.ipynb && jupyter execute a.ipynb"

    for date in ("2020-03-01", None):
        done = study({"a.ipynb": saved}, command, as_of=date)
        assert done.output.split() == ["accuracy:", "0.75", "42"] * 2
        assert "0.99" not in (done.prepared.workspace / "a.ipynb").read_text()
        assert "Replaced the unknown kernel conda-env-mine of a.ipynb with python3." in done.record.steps
        assert (done.code / "a.ipynb").read_text() == saved


def test_a_package_that_conda_forge_got_late_is_named(study):
    done = study({"environment.yml": "dependencies: [ripgrep]"}, "rg --version", as_of="2017-01-01")
    assert "conda-forge has had ripgrep only since" in done.steps and "no solution as of 2017-01" not in done.steps
    assert done.output.startswith("ripgrep")


def test_the_pin_of_a_pandas_that_uv_refuses_is_kept(study):
    done = study({"main.py": VERSIONS.format("pandas"), "requirements.txt": "pandas==0.24.2"}, as_of="2020-07-01")
    assert (done.output, done.record.as_of) == ("3.7 0.24.2", "2020-07-01")


PYPLOT = {"matplotlib/__init__.py": "", "matplotlib/pyplot.py": "def plot(*_):\n    raise ValueError('no font')"}


@pytest.mark.parametrize("date", ["2019-03-08", "2023-06-27", None])
def test_a_notebook_goes_on_after_a_shown_error_or_a_drawing_and_keeps_what_it_gained(study, date):
    cells = (("1 / 0", "ZeroDivisionError"), "import matplotlib.pyplot as plt\nx = 6\nplt.plot(x)", "x * 7")
    files = {**PYPLOT, "a.ipynb": notebook(*cells, "x = int('a')\nplt.plot(x)", "x + 1")}
    done = study(files, "jupyter execute a.ipynb", as_of=date, fails=True)

    assert (done.output, done.kinds) == ("42", ["expected_error", "drawing"])
    ran = read_notebook(done.copy / "a.nbconvert.ipynb").cells
    assert [[output.kind for output in cell.outputs] for cell in ran] == [[], [], ["result"], ["error"], []]


def test_nbconvert_as_a_module_starts_and_prints_with_the_jupyter_that_writes_to_its_settings(study):
    command = "python -m nbconvert --to notebook --execute a.ipynb"
    done = study({"a.ipynb": notebook("6 * 7")}, command, as_of="2023-06-27")
    assert (done.output, done.record.packages["jupyter-core"]) == ("42", "5.3.1")


def test_a_quarto_document_in_python_runs_as_a_notebook(study):
    assert study({"a.qmd": "# A\n```{python}\n6 * 7\n```"}, "knit a.qmd").output == "42"


def test_matplotlib_draws_without_the_screen_that_the_code_asks_for(study):
    main = "import matplotlib\nmatplotlib.use('Qt5Agg')\nimport matplotlib.pyplot as plt\nplt.plot([1])\nprint(7)"
    done = study({"main.py": main}, as_of="2020-07-01")
    assert (done.output, done.kinds) == ("7", ["headless"])


def test_the_program_that_the_error_names_is_installed(study):
    done = study({"main.py": "import subprocess\nsubprocess.run(['actionlint', '--version'])"})
    assert done.kinds == ["program"] and done.output


def test_an_unused_conda_package_does_not_cost_the_pins(study):
    declared = "dependencies: [python=3.7, six=1.12.0, numpy=1.26.4]"
    done = study({"main.py": VERSIONS.format("six"), "environment.yml": declared}, as_of="2020-01-01")
    assert (done.output, done.record.as_of) == ("3.7 1.12.0", "2020-01-01")
    assert "Left out numpy=1.26.4, which the code does not use" in done.steps


def test_julia_with_a_package_of_the_project(study, monkeypatch):
    monkeypatch.setenv("JULIA_PKG_SERVER", "file:///nowhere")
    uuid = 'uuid = "7876af07-990d-54b4-ab0e-23690620f79a"\n'
    files = {
        "Project.toml": f'name = "Own"\n{uuid}version = "0.1.0"\n',
        "Manifest.toml": 'julia_version = "1.9.4"\nmanifest_format = "2.0"\n[deps]\n',
        "src/Own.jl": "module Own\nanswer() = 42\nend",
        "fit.jl": 'using Own, Printf\n@printf("%d %d", Own.answer(), VERSION.minor)',
    }
    assert study(files, "julia fit.jl", as_of="2024-06-01").output == "42 9"


def test_octave(study):
    files = {"fit.m": "disp(twice(21))", "twice.m": "function y = twice(x)\ny = 2 * x;\nendfunction"}
    assert study(files, "octave fit.m").output == "42"


@pytest.mark.parametrize("declared", [{}, {"requirements.txt": "cartopy\nsix==1.15.0"}], ids=["imported", "declared"])
def test_a_module_that_does_not_build_comes_from_conda_forge(study, declared):
    done = study({"main.py": "import six, cartopy.crs\nprint(cartopy.__version__)", **declared}, as_of="2022-03-01")
    assert (done.output[:4], done.record.as_of, done.kinds) == ("0.20", "2022-03-01", [])
    assert "cartopy could not be installed from the package index, so conda-forge is asked." in done.record.steps


def test_a_library_from_conda_forge_finds_its_data(study):
    done = study({"environment.yml": "dependencies: [udunits2]"}, 'ls "$UDUNITS2_XML_PATH"', as_of="2024-06-01")
    assert done.output.endswith("udunits2.xml")
