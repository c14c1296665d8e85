"""How a capable model is asked: in plain instructions, for replies that have a type."""
