"""Reading what is printed on a picture, and finding a value in what was read."""
