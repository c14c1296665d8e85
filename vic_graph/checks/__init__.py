"""The inside of the `check` node. An answer is sure only if something has borne it out."""
