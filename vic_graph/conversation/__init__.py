"""Turns, their attachments, and which images a question is about."""
