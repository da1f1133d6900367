"""The settings: what users may write, and what it means when they leave it out."""
