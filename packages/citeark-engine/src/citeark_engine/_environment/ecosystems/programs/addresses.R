# Gives code that downloads a file the shipped one: that whose path ends the address, else the only one of that name,
# unless that lies in a folder such as `demo`.
shipped_copy <- function(address) {
  if (!is.character(address) || length(address) != 1 || !grepl("^(https?|ftp)://", address)) return(address)
  path <- utils::URLdecode(sub("[?#].*", "", address))
  fits <- shipped_files[endsWith(path, paste0("/", shipped_files))]
  fits <- if (length(fits)) fits[which.max(nchar(fits))] else shipped_files[basename(shipped_files) == basename(path)]
  if (length(fits) != 1) return(address)
  is_plain <- all(grepl(PLAIN_FOLDER, utils::head(strsplit(fits, "/")[[1]], -1), perl = TRUE))
  if (!endsWith(path, paste0("/", fits)) && !is_plain) return(address)
  report("address", "Took the shipped ", fits, " for ", path, ".")
  paste0("file://", file.path(top, fits))
}
shipped_files <- list.files(top, recursive = TRUE)

redirect <- function(package, name) {
  original <- get(name, asNamespace(package))
  replace(package, name, function(...) {
    arguments <- lapply(list(...), shipped_copy)
    # A download to where the file already lies would empty it.
    places <- sub("^file://", "", unlist(Filter(function(each) is.character(each) && length(each) == 1, arguments)))
    if (grepl("download", name) && anyDuplicated(normalizePath(places[file.exists(places)]))) return(invisible(0L))
    do.call(original, arguments, quote = TRUE)
  })
}

for (name in c("file", "url")) redirect("base", name)
redirect("utils", "download.file")
on_load("RCurl", function(package) for (name in c("getURL", "getURLContent")) redirect(package, name))
on_load("curl", function(package) for (name in c("curl", "curl_download")) redirect(package, name))
on_load("httr", function(package) redirect(package, "GET"))
