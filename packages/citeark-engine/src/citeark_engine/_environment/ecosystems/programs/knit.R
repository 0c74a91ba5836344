# Knits an R Markdown, Quarto or knitr document to text, which needs neither pandoc nor TeX.
# After an error no more code runs, unless a repair says so, but what was computed before it is written.
local({
  here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1]))
  for (name in c("drawing.R", "going_on.R")) sys.source(file.path(here, name), environment())
  file <- normalizePath(commandArgs(TRUE)[1], mustWork = TRUE)
  options(citeark.script = file, error = NULL)
  setwd(dirname(file))
  is_tex <- grepl("[.]rnw$", file, ignore.case = TRUE)
  text <- readLines(file, encoding = "UTF-8", warn = FALSE)
  text <- sub("^\ufeff", "", ifelse(validUTF8(text), text, iconv(text, "latin1", "UTF-8")))
  if (is_tex && any(grepl("SweaveOpts|^<<.*= *(tex|hide|true|false)\\b", text))) text <- knitr::Sweave2knitr(text = text)
  if (!is_tex && any(grepl("^params:", text))) {
    params <- knitr::knit_params(text)
    assign("params", setNames(lapply(params, `[[`, "value"), vapply(params, `[[`, "", "name")), globalenv())
  }

  failure <- NULL
  fail <- function(error, e, envir) {
    if (length(failure)) return()
    if (!may_go_on(conditionMessage(error)) || !is_plain(e, envir)) return(failure <<- list(error))
    mention(error)
    go_on(e, envir, conditionMessage(error))
  }
  chunk <- function(code, envir, ..., stop_on_error) {
    results <- list()
    statements <- tryCatch(parse(text = code, keep.source = TRUE), error = function(error) {
      fail(error, quote(parse()), envir)
      NULL
    })
    for (index in seq_along(statements)) {
      if (length(failure)) break
      draws <- only_draws(statements[[index]])
      source <- paste(as.character(attr(statements, "srcref")[[index]]), collapse = "\n")
      new <- evaluate::evaluate(source, envir = envir, ..., stop_on_error = 1L)
      errors <- Filter(function(result) inherits(result, "error"), new)
      for (each in Filter(function(result) inherits(result, "warning"), new)) message("Warning: ", conditionMessage(each))
      if (!length(errors)) {
        results <- c(results, unclass(new))
      } else if (draws) {
        pass_over(statements[[index]], envir)
      } else if (isTRUE(knitr::opts_current$get("error"))) {
        report("expected_error", "Went on after an error in a chunk of ", basename(file), " that has error=TRUE.")
      } else {
        fail(errors[[1]], statements[[index]], envir)
      }
    }
    results
  }
  # The mark is no longer than any value, since of several failed tries the one that wrote most is kept.
  inline <- function(code, envir = knitr::knit_global()) {
    if (length(failure)) return("?")
    tryCatch(original(code, envir), error = function(error) {
      fail(error, tryCatch(as.call(c(quote(`(`), as.list(parse(text = code)))), error = function(error) code), envir)
      "?"
    })
  }
  original <- knitr::knit_hooks$get("evaluate.inline")
  # A chunk's option that cannot be worked out would end the knitting, with nothing written.
  option <- knitr:::eval_lang
  utils::assignInNamespace("eval_lang", ns = "knitr", function(x, envir = knitr::knit_global()) {
    tryCatch(option(x, envir), error = function(error) {
      fail(error, x, envir)
      FALSE
    })
  })
  if (is_tex) knitr::render_latex() else knitr::render_markdown()
  knitr::knit_hooks$set(evaluate = chunk, evaluate.inline = inline)
  if (!is_tex) knitr::opts_knit$set(rmarkdown.pandoc.to = "html")
  knitr::opts_chunk$set(error = FALSE, screenshot.force = FALSE, citeark = TRUE)
  # A shipped cache would stand in for the computation, and echoed code holds numbers that are no results.
  knitr::opts_hooks$set(citeark = function(options) {
    if (length(failure)) options$eval <- FALSE
    figures <- list(fig.keep = "none", dev = "pdf", fig.ext = "pdf", dev.args = NULL, fig.width = 7, fig.height = 7)
    modifyList(options, c(list(cache = 0, echo = FALSE), figures))
  })

  knitted <- knitr::knit(text = text, quiet = TRUE, envir = globalenv())
  writeLines(enc2utf8(knitted), sub("[.][^.]*$", if (is_tex) ".knit.tex" else ".knit.md", file), useBytes = TRUE)
  if (length(failure)) stop(failure[[1]])
})
