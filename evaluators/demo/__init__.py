"""The example project. It is run by the same code as any other."""
