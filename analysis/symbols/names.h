/* From a linker's symbol to the name of a function. */
#pragma once

/* Demangles C++ and Rust, and drops what differs between builds or only takes room: the return
 * type, parameters, Rust's hash, a symbol version, and suffixes such as ".isra.0". The result is
 * for the caller to free. */
char *function_name(const char *symbol);

/* The same for a name that another tool has demangled. */
char *function_name_of_signature(const char *signature);
