"""One reader each for numbers, dates, yes or no, declining, and JSON in a reply."""
