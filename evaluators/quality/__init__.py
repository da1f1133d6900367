"""Data checks, run by Great Expectations on one row a day."""
