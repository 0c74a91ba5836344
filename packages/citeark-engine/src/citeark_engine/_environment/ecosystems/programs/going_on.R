# Lets a run go on after a statement that fails, where a repair asks for it. What the statement would have set is lost, so
# that whatever uses it fails too, and the run still ends as a failure.
without_absent <- nzchar(Sys.getenv("CITEARK_R_WITHOUT_ABSENT"))
stand_ins <- file.path(R.home(), "site-library", ".absent")

# A stand-in lacks what it was not made with, which is no matter of its version.
truly <- function(message) {
  for (name in dir(stand_ins)) if (grepl(paste0("'namespace:", name, "'"), message, fixed = TRUE)) {
    return(paste0("there is no package called '", name, "'"))
  }
  trimws(message)
}

mention <- function(error) {
  if (!endsWith(conditionMessage(error), " was not computed")) message("citeark: ", truly(conditionMessage(error)))
}

# Any other first error ends the run, since another repair may mend it.
may_go_on <- function(message) {
  nzchar(Sys.getenv("CITEARK_R_GO_ON")) || !is.null(getOption("citeark.first_error")) ||
    (without_absent && grepl("no package called|could not find function", truly(message)))
}

# Also what is changed in place.
changed <- function(e) {
  if (!is.call(e) || identical(e[[1]], quote(`function`))) return(NULL)
  name <- sub(".*::", "", deparse(e[[1]])[1])
  sets_first <- name %in% c("<-", "=", "<<-", "%<>%") || grepl("^set(names|DT|key|order)", name) ||
    (name == "[" && ":=" %in% all.names(e))
  own <- if (length(e) < 2) NULL else if (name == "assign" || sets_first) c(Filter(is.character, list(e[[2]])), all.vars(e[[2]]))[1]
  unlist(c(own, lapply(Filter(is.call, as.list(e)), changed)))
}

go_on <- function(e, envir, message) {
  for (name in unique(changed(e))) {
    rm(list = intersect(name, ls(envir, all.names = TRUE)), envir = envir)
    # Else a package's data of that name could stand in. A function of that name must stay callable.
    if (!exists(name, parent.env(envir), mode = "function")) {
      do.call(delayedAssign, list(name, call("stop", paste(name, "was not computed"), call. = FALSE), baseenv(), envir))
    }
  }
  if (!is.null(getOption("citeark.first_error"))) return(invisible())
  options(citeark.first_error = truly(message))
  report("went_on", "Went on after `", substr(trimws(deparse(e)[1]), 1, 60), "` failed, without all that depends on a failed statement.")
  assign(".Last", envir = .AutoloadEnv, function() {
    message("Error (the first of the run): ", getOption("citeark.first_error"))
    quit(save = "no", status = 1, runLast = FALSE)
  })
  invisible()
}
