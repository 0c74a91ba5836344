# Gives a script what its author's session held: the objects of earlier scripts, and the packages that they attached.
ran <- character()

attach_first <- function(packages, behind) for (package in packages) {
  place <- if (behind) match("package:stats", search(), 2) else 2
  suppressWarnings(library(package, character.only = TRUE, quietly = TRUE, logical.return = TRUE, pos = place))
}

# What they print is left to their own experiments.
run_first <- function(scripts, folders) for (index in which(!scripts %in% ran)) {
  ran <<- c(ran, scripts[index])
  own <- options(citeark.script = file.path(top, scripts[index]))
  before <- setwd(file.path(top, folders[index]))
  start <- getwd()
  sinks <- sink.number()
  sink("/dev/null")
  withCallingHandlers(source(getOption("citeark.script")), error = function(error) {
    message("citeark: a script that ran first failed: ", scripts[index])
  })
  while (sink.number() > sinks) sink()
  if (getwd() == start) setwd(before)
  options(own)
}

prelude <- Sys.getenv("CITEARK_R_PRELUDE")
if (nzchar(prelude) && normalizePath(Sys.getenv("CITEARK_R_FOR")) %in% normalizePath(c(script, commandArgs(TRUE)), mustWork = FALSE)) {
  Sys.unsetenv("CITEARK_R_PRELUDE")
  # R attaches its usual packages only after the profile.
  .OptRequireMethods()
  .First.sys()
  eval(parse(text = prelude))
}
