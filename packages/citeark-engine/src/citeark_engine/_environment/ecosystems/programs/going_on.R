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
  name <- callee(e)
  sets_first <- name %in% c("<-", "=", "<<-", "%<>%") || grepl("^set(names|DT|key|order)", name) ||
    (name == "[" && ":=" %in% all.names(e))
  own <- if (length(e) < 2) NULL else if (name == "assign" || sets_first) c(Filter(is.character, list(e[[2]])), all.vars(e[[2]]))[1]
  owner <- if (is.call(e[[1]]) && identical(e[[1]][[1]], quote(`$`))) all.vars(e[[1]])[1]
  unlist(c(own, owner, lapply(Filter(is.call, as.list(e)), changed)))
}

writers <- "^(save|write|fwrite$|sink$|export$|dump$|dput$)"
path_makers <- c("file.path", "here", "paste", "paste0", "sprintf")
calls_in <- function(e) if (is.call(e)) c(list(e), unlist(lapply(Filter(is.call, as.list(e)), calls_in)))
callee <- function(e) sub(".*::", "", deparse(e[[1]])[1])

# The files that it would have written. A shipped one of that name would be read in their place.
written <- function(e, envir) {
  arguments <- unlist(lapply(Filter(function(each) grepl(writers, callee(each)), calls_in(e)), function(each) {
    Filter(function(argument) !identical(argument, quote(expr = )), as.list(each)[-1])
  }))
  unlist(lapply(arguments, function(argument) {
    value <- if (!is.call(argument)) {
      tryCatch(eval(argument, envir), error = function(error) NULL)
    } else if (callee(argument) %in% path_makers) {
      eval(argument, envir)
    }
    if (is.character(value) && length(value) == 1) value
  }))
}

# Whether all that it would have set or written can be told from its text. Else an old value might stand in.
is_plain <- function(e, envir) {
  own <- vapply(calls_in(e), callee, "")
  inner <- character()
  waiting <- all.names(e)
  seen <- character()
  while (length(waiting)) {
    seen <- c(seen, waiting)
    found <- lapply(waiting, function(name) tryCatch(get0(name, globalenv(), inherits = FALSE), error = function(error) NULL))
    bodies <- lapply(Filter(is.function, found), body)
    inner <- c(inner, vapply(unlist(lapply(bodies, calls_in)), callee, ""))
    waiting <- setdiff(unlist(lapply(bodies, all.names)), seen)
  }
  assigns <- Filter(function(each) callee(each) == "assign" && !is.character(as.list(each)[2][[1]]), calls_in(e))
  repeats <- any(own %in% c("for", "while", "repeat", "function"))
  !length(assigns) && !any(c(own, inner) %in% c("load", "list2env", "parse")) && !any(inner %in% c("<<-", "assign")) &&
    !any(grepl(writers, c(inner, if (repeats) own))) && !inherits(try(written(e, envir), silent = TRUE), "try-error")
}

go_on <- function(e, envir, message) {
  files <- normalizePath(as.character(written(e, envir)), mustWork = FALSE)
  top <- normalizePath(Sys.getenv("CITEARK_TOP", getwd()))
  file.remove(files[startsWith(files, paste0(top, "/")) & utils::file_test("-f", files)])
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
