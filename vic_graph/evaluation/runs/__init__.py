"""Running methods over a data set, into a folder from which a stopped run resumes."""
