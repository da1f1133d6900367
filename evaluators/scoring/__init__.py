"""Scoring one file or frame in memory, with no project."""
