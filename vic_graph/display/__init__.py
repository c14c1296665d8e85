"""A result for people and agents: the notebook card, the terminal and the words they share."""
