"""The `vic` command. Results go to standard output, progress and errors to standard error."""
