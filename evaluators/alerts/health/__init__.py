"""Whether a model can be seen at all."""
