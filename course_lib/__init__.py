"""The course's library: each lesson's algorithm, for later lessons to import."""
