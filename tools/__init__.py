"""Commands for the course's authors. Run them from the project's root: python -m tools.NAME."""
