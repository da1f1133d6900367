"""Why an incident happened, in figures and in words."""
