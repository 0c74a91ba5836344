"""R from conda-forge. CRAN and GitHub are folders of our own, in their layouts."""

import gzip
import io
import json
import tarfile

import pytest

from tests.support.repositories import write_files

pytestmark = pytest.mark.slow

DAY = "2023-03-01"


@pytest.fixture(scope="module")
def cache_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def run(study):
    """Scripts that load the same packages share one environment."""

    def run(files, command="Rscript fit.R", **options):
        files = {
            **files,
            "all.R": "library(jsonlite); library(knitr); renv::load; remotes::x; rstudioapi::x",
            "all.Rmd": "`r 1`",
        }
        return study(files, f"{command}; exit; Rscript all.R all.Rmd", as_of=DAY, **options)

    return run


def package(name, version, imports=""):
    return {
        "DESCRIPTION": f"Package: {name}\nVersion: {version}\n" + (f"Imports:\n    {imports}\n" if imports else ""),
        "NAMESPACE": f"export({name})\n",
        "R/code.R": f'{name} <- function() "{name} {version}"\n',
    }


def archive(name, version, imports=""):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as packed:
        for path, text in package(name, version, imports).items():
            member = tarfile.TarInfo(f"{name}/{path}")
            member.size = len(text)
            packed.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def test_packages_are_of_the_day_and_are_not_fetched_again(run):
    files = {
        ".Rprofile": 'source("renv/activate.R")',
        "renv/activate.R": 'if (Sys.getenv("RENV_CONFIG_AUTOLOADER_ENABLED") != "FALSE") stop("no renv")',
        "Makefile": "all:\n\t@Rscript fit.R\n",
        "fit.R": 'rm(list = ls())\nrenv::restore()\ninstall.packages("jsonlite")\n'
        'remotes::install_version("jsonlite", "1.0")\ncat(jsonlite::toJSON(mean(1:4)), R.version$minor)',
    }
    done = run(files, "make")
    assert done.output.startswith("[2.5] 2.")
    assert done.record.packages["r-jsonlite"] == "1.8.4"


def test_a_project_library_that_set_up_made_is_used(study):
    files = {"fit.R": 'renv::restore()\ncat(grepl("renv/library", .libPaths()[1]))'}
    done = study(files, "Rscript fit.R", as_of=DAY, commands=("Rscript -e 'renv::init(bare = TRUE)'",))
    assert done.output.endswith("TRUE")
    # Set-up could write there, so nothing may lead to the shared downloads.
    assert (done.prepared.mounts[1].source / "lib/R/library/stats/NAMESPACE").stat().st_nlink == 1


def test_each_source_of_packages(study, tmp_path, monkeypatch):
    """The snapshot of the day is missing, as on a holiday."""
    index = "Package: dated\nVersion: 1.0\nImports: needed (>= 1.0), jsonlite\n\nPackage: needed\nVersion: 1.0\n"
    index += "\nPackage: grown\nVersion: 1.0\n"
    later = "Package: late\nVersion: 1.0\nImports: grown (>= 2.0)\n\nPackage: grown\nVersion: 2.0\n"
    write_files(
        tmp_path / "cran",
        {
            "2023-02-28/src/contrib/PACKAGES.gz": gzip.compress(index.encode()),
            "2023-02-28/src/contrib/dated_1.0.tar.gz": archive("dated", "1.0", "needed (>= 1.0), jsonlite"),
            "2023-02-28/src/contrib/needed_1.0.tar.gz": archive("needed", "1.0"),
            "2023-08-30/src/contrib/PACKAGES.gz": gzip.compress(later.encode()),
            "2023-08-30/src/contrib/late_1.0.tar.gz": archive("late", "1.0", "grown (>= 2.0)"),
            "2023-08-30/src/contrib/grown_2.0.tar.gz": archive("grown", "2.0"),
            "2023-02-28/src/contrib/grown_1.0.tar.gz": archive("grown", "1.0"),
            "latest/src/contrib/dated_2.0.tar.gz": archive("dated", "2.0"),
            "latest/src/contrib/Archive/locked/locked_0.5.tar.gz": archive("locked", "0.5"),
            "github/ada/remote/archive/v3.tar.gz": archive("remote", "3.0"),
        },
    )
    monkeypatch.setenv("CITEARK_CRAN", f"file://{tmp_path}/cran/{{date}}")
    monkeypatch.setenv("CITEARK_GITHUB", f"file://{tmp_path}/cran/github")
    files = package("own", "0.1", "dated, remote")
    files["DESCRIPTION"] += "Remotes: ada/remote@v3\n"
    files["renv.lock"] = json.dumps({"R": {"Version": "4.2.2"}, "Packages": {"locked": {"Version": "0.5"}}})
    files["fit.R"] = (
        "library(own)\ncat(own(), dated::dated(), locked::locked(), remote::remote(), late::late(), grown::grown())"
    )

    done = study(files, "Rscript fit.R", as_of=DAY)

    assert done.output == "own 0.1 dated 1.0 locked 0.5 remote 3.0 late 1.0 grown 2.0"
    assert (done.record.as_of, done.record.packages["r-needed"]) == (DAY, "1.0")
    assert "Installed the R package locked 0.5 from CRAN." in done.steps


def test_the_authors_desk_is_not_needed(run):
    script = 'shell("cls")\nsetwd("C:/Users/ada/Study/Code")\nsource("more.R")\n'
    script += "setwd(dirname(rstudioapi::getActiveDocumentContext()$path))\n"
    script += 'd <- read.csv("/Users/ada/study/data/A.csv")\nwrite.csv(d, "out/b.csv")\ncat(d$x)'
    done = run({"fit.R": script, "code/more.R": "6 * 7", "data/a.csv": "x\n5\n"})
    assert done.output == "[1] 42\n5"
    assert set(done.kinds) == {"folder", "path", "output_folder"}
    assert (done.copy / "out/b.csv").exists()


def test_a_download_gets_the_shipped_file(run):
    script = 'top <- "https://example.invalid/ada/study/main"\ncat(read.csv(paste0(top, "/data/a.csv?raw=true"))$x)\n'
    script += 'download.file("https://example.invalid/b.csv", "data/b.csv")\ncat(read.csv("data/b.csv")$x)'
    done = run({"fit.R": script, "data/a.csv": "x\n4\n", "demo/a.csv": "x\n9\n", "data/b.csv": "x\n2\n"})
    assert (done.output, set(done.kinds)) == ("42", {"address"})


@pytest.mark.parametrize(("folder", "output"), [("Files/data-raw", "4"), ("data_sample", "")])
def test_a_download_gets_a_file_of_its_name_only_from_a_plain_folder(run, folder, output):
    files = {"fit.R": 'd <- read.csv("https://example.invalid/a.csv")\ncat(d$x)', f"{folder}/a.csv": "x\n4\n"}
    assert run(files, fails=not output).output == output


DRAWING = "x <- 6\np <- ggplot(d) +\n  geom_point()\nprint(p)\nX11(); plot(x)\ncat(x * 7)\n"


@pytest.mark.parametrize("script", [DRAWING, 'source("draws.R")'])
def test_statements_that_only_draw_are_passed_over(run, script):
    done = run({"fit.R": script, "draws.R": DRAWING})
    assert (done.output, set(done.kinds), done.tries) == ("42", {"drawing"}, 1)


@pytest.mark.parametrize(
    "script",
    [
        "h <- 1\nh <- hist('a')\ncat(h)",
        "x <- 0\nfor (k in 1:2) { plot('a', 'b', 'c'); x <- x + k }\ncat(x)",
        "x <- 0\nplot(none); x <- 1\ncat(x)",
        "plot(none)\nx <- none\ncat(x)",
    ],
)
def test_no_number_comes_from_a_computation_that_was_cut_short(run, script):
    assert run({"fit.R": script}, fails=True).output == ""


def test_r_markdown_is_knitted_afresh_with_no_tex(run):
    paper = "---\noutput: pdf_document\nparams:\n  k: 6\n---\n```{r fit, cache=TRUE}\nx <- params$k * 7\nplot(none)\n"
    paper += 'knitr::kable(data.frame(a = x))\n```\nIt is `r x`.\n```{r, error=TRUE}\nstop("shown")\n```\n'
    paper += "```{r}\nx + 1\nx <- none\nx + 2\n```\nThen `r x + 3`.\n"
    done = run({"paper/a.Rmd": paper}, "knit paper/a.Rmd", fails=True)

    knitted = (done.copy / "paper/a.knit.md").read_text()
    assert all(part in knitted for part in ("| 42|", "It is 42.", "[1] 43", "Then ?."))
    assert "44" not in knitted and "params$k" not in knitted
    assert set(done.kinds) == {"drawing", "expected_error", "went_on"} and "object 'none' not found" in done.errors
    assert not list(done.copy.rglob("*.rdb"))


def test_a_sweave_manuscript_is_knitted(run):
    paper = "\\begin{document}\n<<echo=false>>=\nx <- 6\n@\nIt is \\Sexpr{x * 7}.\n\\end{document}"
    assert "It is 42." in (run({"a.Rnw": paper}, "knit a.Rnw").copy / "a.knit.tex").read_text()


def test_numbered_scripts_share_one_session(run):
    files = {
        "code/1_load.R": 'library(jsonlite)\nd <- read.csv("../data/a.csv")\nprint(99)',
        "code/2_clean.R": "d <- subset(d, x > 1)",
        "code/10_fit.R": "cat(toJSON(median(d$x)))",
        "code/11_more.R": "d <- NULL",
        "data/a.csv": "x\n1\n2\n4\n",
    }
    done = run(files, "Rscript code/10_fit.R")
    assert (done.output, set(done.kinds)) == ("[3]", {"session"})


@pytest.mark.parametrize("inline", ["twice(x)", "x * 2"])
def test_a_manuscript_gets_the_one_script_that_defines_what_it_lacks(run, inline):
    files = {"a.Rmd": f"It is `r {inline}`.", "R/helpers.R": "twice <- function(x) 2 * x", "fit.R": "x <- twice(3)"}
    assert "It is 12." in (run(files, "knit a.Rmd").copy / "a.knit.md").read_text()


def test_a_script_gets_the_packages_that_those_beside_it_attach(run):
    done = run({"load.R": "library(jsonlite)\nstop()", "fit.R": "cat(toJSON(7))"})
    assert (done.output, done.kinds) == ("[7]", ["session"])


@pytest.mark.parametrize("absent", ["", "library(notanywhere)\n"])
def test_a_script_gets_the_packages_that_the_manuscript_attaches(run, absent):
    done = run(
        {"paper/a.Rmd": "```{r}\nlibrary(jsonlite)\n```", "code/fit.R": f"{absent}cat(toJSON(7))"}, "Rscript code/fit.R"
    )
    assert done.output == "[7]" and "session" in done.kinds


def test_no_script_is_chosen_of_two_that_define_the_name(run):
    assert run({"men.R": "d <- 1", "women.R": "d <- 2", "fit.R": "cat(d)"}, fails=True).output == ""


ABSENT = """library(notanywhere)
for (p in "jsonlite") library(p, character.only = TRUE)
cat(toJSON(7), require(notanywhere), "")
x <- 1
x <- its_function(x)
cat("stale", x)
cars <- notanywhere::clean(cars)
cat("unclean", nrow(cars))
c <- x + 1
cat(c(8))
"""


@pytest.mark.parametrize("script", [ABSENT, 'source("more.R")'], ids=["script", "sourced"])
def test_a_package_that_is_not_to_be_had_costs_only_what_depends_on_it(run, script):
    done = run({"fit.R": script, "more.R": ABSENT}, fails=True)
    assert (done.output, done.kinds[0], done.tries) == ("[7] FALSE 8", "absent_package", 2)
    assert 'could not find function "its_function"' in done.errors.rpartition("the first of the run")[2]


@pytest.mark.parametrize("name", ["a.Rmd", "a.qmd"])
def test_so_it_does_in_a_manuscript(run, name):
    paper = (
        f"```{{r}}\n{ABSENT}```\n```{{r, fig.cap=x}}\ny <- 6\n```\nIt is `r x`, `r notanywhere::f()` and `r y * 7`.\n"
    )
    knitted = (run({name: paper}, f"knit {name}", fails=True).copy / "a.knit.md").read_text()
    assert "It is ?, ? and 42." in knitted and "## 8" in knitted
    assert "stale" not in knitted and "unclean" not in knitted


def test_so_it_does_in_the_repositorys_own_package(study):
    files = package("own", "0.1", "notanywhere (>= 2.0), jsonlite")
    files["NAMESPACE"] += "importFrom(notanywhere, fit)\nexport(first, second)\n"
    files["R/more.R"] = "first <- function() fit()\nsecond <- function() notanywhere::other()"
    files["fit.R"] = "library(own)\nx <- second()\ny <- first()\ncat(x)\ncat(y)\ncat(own())"
    done = study(files, "Rscript fit.R", as_of=DAY, fails=True)
    assert (done.output, done.kinds, done.record.as_of) == ("own 0.1", ["absent_package", "went_on"], DAY)
    assert "r-notanywhere" not in done.record.packages


def test_r_goes_on_after_an_error_that_nothing_mends(run):
    done = run({"fit.R": 'x <- 1\ny <- 6\nx <- log("a")\ncat(x)\ncat(y * 7)'}, fails=True)
    assert (done.output, set(done.kinds), done.tries) == ("42", {"went_on"}, 2)


@pytest.mark.parametrize(
    "failing",
    [
        'refit <- function() x <<- log("a")\nrefit()',
        'for (name in "x") assign(name, log("a"))',
        'x <- log("a")\nwriteLines(x, file.path("out", "x.txt"))\nx <- readLines("out/x.txt")',
        'for (name in "x") writeLines(format(log("a")), paste0("out/", name, ".txt"))\nx <- readLines("out/x.txt")',
    ],
)
def test_no_old_or_shipped_value_stands_in_for_one_that_failed(run, failing):
    done = run({"fit.R": f"x <- 1\ncat(42)\n{failing}\ncat(x)", "out/x.txt": "7\n"}, fails=True)
    assert done.output == "42"


def test_r_is_linked_to_the_shared_downloads_and_has_no_compilers(run):
    done = run({"fit.R": "cat(1)"})
    assert not [name for name in done.record.packages if name.startswith(("gcc", "gxx", "sysroot"))]
    assert (done.prepared.mounts[1].source / "lib/R/library/stats/NAMESPACE").stat().st_nlink > 1


C_CODE = "void twice(double *x) { *x *= 2; }\n"


def test_compilers_come_for_a_package_that_needs_them(study):
    files = package("own", "0.1") | {"src/twice.c": C_CODE, "fit.R": 'library(own)\ncat(.C("twice", 21)[[1]])'}
    files["NAMESPACE"] += "useDynLib(own)\n"
    done = study(files, "Rscript fit.R", as_of=DAY)
    assert (done.output, done.kinds) == ("42", [])


def test_compilers_come_for_a_script_that_needs_them(run):
    script = 'system("R CMD SHLIB twice.c", ignore.stdout = TRUE)\ndyn.load("twice.so")\ncat(.C("twice", 21)[[1]])'
    done = run({"fit.R": script, "twice.c": C_CODE})
    assert (done.output, done.kinds) == ("42", ["program"])
