"""Probabilistic models and their evaluation (lessons 16 to 26)."""

lazy from course_lib.models.evaluation import auc, folds, numerical_gradient, split
lazy from course_lib.models.logistic import LogisticRegression, sigmoid, softmax
lazy from course_lib.models.markov import END, START, UNKNOWN, MarkovChain

__all__ = [name for name in dir() if not name.startswith("_")]
