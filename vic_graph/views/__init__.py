"""Choosing where to look closer, and cropping it from the original."""
