# Installs from source what conda-forge did not give. Arguments: a file of package names; a table of versions, addresses
# and folders; and, if CRAN can be reached, today's address and its snapshots, the earliest first.
# Lines that start "citeark:" are recorded.
arguments <- commandArgs(TRUE)
rows <- strsplit(readLines(arguments[2]), "\t")
today <- arguments[3]
snapshots <- arguments[-(1:3)]
options(timeout = 600)

# The environment is read-only here, and this folder becomes its site library. In `absent` lie empty stand-ins for what the
# repository's own package needs and no source has. Runs see them only after a repair.
site <- file.path(Sys.getenv("CITEARK_SCRATCH"), "site-library")
absent <- file.path(site, ".absent")
dir.create(absent, recursive = TRUE)

say <- function(...) cat("\nciteark: ", ..., "\n", sep = "")
given <- function(name, kind) unlist(lapply(rows, function(row) if (row[1] == name && row[2] == kind) row[3]))[1]
place <- function(name) system.file(package = name, lib.loc = c(site, .libPaths()))
installed <- function(name) if (nzchar(place(name))) packageVersion(name, dirname(place(name)))
indexes <- list()
seen <- character()
base <- c("R", rownames(installed.packages(priority = "base")))

unpack <- function(addresses) {
  for (address in addresses) {
    archive <- tempfile(fileext = ".tar.gz")
    folder <- tempfile()
    status <- tryCatch(suppressWarnings(download.file(address, archive, quiet = TRUE, mode = "wb")), error = function(e) 1)
    if (status == 0 && untar(archive, exdir = folder) == 0) return(list.dirs(folder, recursive = FALSE)[1])
  }
}

listed <- function(name, snapshot) {
  if (is.null(indexes[[snapshot]])) {
    download.file(paste0(snapshot, "/src/contrib/PACKAGES.gz"), packed <- tempfile(), quiet = TRUE, mode = "wb")
    indexes[[snapshot]] <<- read.dcf(gzfile(packed), c("Package", "Version"))
  }
  indexes[[snapshot]][indexes[[snapshot]][, "Package"] == name, "Version"][1]
}

from_cran <- function(name, locked, least) for (snapshot in snapshots) {
  version <- if (is.null(locked)) listed(name, snapshot) else locked
  if (is.na(version) || (is.null(locked) && !is.null(least) && package_version(version) < least)) next
  file <- paste0(name, "_", version, ".tar.gz")
  return(unpack(paste0(c(snapshot, today, today), "/src/contrib/", c("", "", paste0("Archive/", name, "/")), file)))
}

R <- function(...) suppressWarnings(system2(file.path(R.home("bin"), "R"), c("CMD", ...), stdout = TRUE, stderr = TRUE))
install <- function(folder, library, sees = library) {
  Sys.setenv(R_LIBS = paste(sees, collapse = ":"))
  R("INSTALL --no-docs --no-multiarch --no-test-load -l", shQuote(c(library, folder)))
}
has_compiler <- function() nzchar(Sys.which(sub(" .*", "", R("config CC")[1])))
imports <- function(folder) {
  if (file.exists(file.path(folder, "NAMESPACE"))) parseNamespaceFile(basename(folder), dirname(folder))$imports
}

# Returns their names.
provide_needs <- function(folder, kinds = c("Depends", "Imports", "LinkingTo")) {
  fields <- read.dcf(file.path(folder, "DESCRIPTION"), kinds)
  needs <- Filter(nzchar, trimws(unlist(strsplit(fields[!is.na(fields)], ","))))
  names <- sub("[^[:alnum:].].*", "", needs)
  for (index in seq_along(needs)) {
    provide(names[index], if (grepl(">=", needs[index])) gsub("[^0-9.-]", "", sub(".*>=", "", needs[index])))
  }
  setdiff(names, "R")
}

# It exports what the package in `user` takes from it by name, as functions that fail.
stand_in <- function(name, user) {
  taken <- unlist(lapply(imports(user), function(each) if (each[[1]] == name && !"except" %in% names(each)) each[-1]))
  before <- file.path(absent, name, "NAMESPACE")
  taken <- unique(c(taken, if (file.exists(before)) parseNamespaceFile(name, absent)$exports))
  dir.create(file.path(folder <- tempfile(), "R"), recursive = TRUE)
  write.dcf(list(Package = name, Version = "9999.0"), file.path(folder, "DESCRIPTION"))
  writeLines(sprintf("export(`%s`)", taken), file.path(folder, "NAMESPACE"))
  failing <- sprintf("`%s` <- function(...) stop(\"there is no package called '%s'\")", taken, name)
  writeLines(c("NULL", failing), file.path(folder, "R", "code.R"))
  install(folder, absent)
}

provide <- function(name, least = NULL) {
  if (name %in% base) return()
  have <- installed(name)
  # It is looked at again only for a later version than it has.
  visit <- paste(name, if (!is.null(have) && !is.null(least) && have < least) least)
  if (visit %in% seen) return()
  seen <<- c(seen, visit)
  locked <- given(name, "version")
  folder <- given(name, "folder")
  origin <- "the repository"
  is_right <- !is.null(have) && if (is.null(locked)) is.null(least) || have >= least else have == locked
  if (is.null(folder) && !is_right) {
    origin <- "GitHub"
    if (!is.null(given(name, "address"))) folder <- unpack(given(name, "address"))
    if (is.null(folder)) {
      origin <- "CRAN"
      folder <- from_cran(name, locked, least)
    }
  }
  if (is.null(folder)) {
    if (is.null(have)) return(say("No source has the R package ", name, "."))
    if (!is_right) say("The R package ", name, " is ", format(have), ", since ", c(locked, least)[1], " was not to be had.")
    return(provide_needs(place(name), c("Depends", "Imports")))
  }
  folder <- normalizePath(folder)
  if (length(dir(file.path(folder, "src"), "[.](c|cc|cpp|f|f9[05])$")) && !has_compiler()) {
    cat("\nciteark compiles: ", name, "\n", sep = "")
    quit(status = 1)
  }
  needs <- unique(c(provide_needs(folder), if (origin == "the repository") vapply(imports(folder), function(each) each[[1]], "")))
  for (need in needs) if (origin == "the repository" && is.null(installed(need))) stand_in(need, folder)
  log <- install(folder, site, c(site, if (origin == "the repository") absent))
  writeLines(log, stderr())
  if (is.null(attr(log, "status"))) {
    version <- read.dcf(file.path(folder, "DESCRIPTION"), "Version")
    record <- file.path(site, ".from-source", paste0("r-", tolower(name), "=", version))
    dir.create(record, recursive = TRUE)
    say("Installed the R package ", name, " ", version, " from ", origin, ".")
  } else {
    say("The R package ", name, " from ", origin, " could not be installed: ", c(grep("ERROR|rror:? ", log, value = TRUE), "")[1])
  }
}

for (name in readLines(arguments[1])) {
  tryCatch(provide(name), error = function(e) say("The R package ", name, " could not be installed: ", conditionMessage(e)))
}
