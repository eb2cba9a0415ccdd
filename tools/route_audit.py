"""Check that a lesson's core uses only lessons that come before it on a route."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from mlcourse.content import read_notebook
from mlcourse.lesson_structure import split_core

# The lesson that teaches each library name.
NAMES_BY_LESSON = {
    "01": "pairwise",
    "03": "standardize min_max one_hot ordinal",
    "04": "CountVectorizer count_terms",
    "05": "TfidfVectorizer",
    "06": "ngrams",
    "07": "llr root_llr bigram_tables collocations join_collocations",
    "09": "KMeans inertia nearest_centre",
    "10": "kmeans_plus_plus centroid_index",
    "11": "Canopy",
    "12": "FuzzyKMeans fuzzy_memberships",
    "13": "elbow inertia_curve silhouette silhouette_samples adjusted_rand_index match_labels",
    "16": "folds polynomial_features",
    "17": "rbf_kernel polynomial_kernel",
    "18": "PCA TruncatedSVD top_eigenvectors",
    "19": "KernelPCA center_kernel",
    "22": "numerical_gradient",
    "23": "LogisticRegression sigmoid softmax",
    "26": "MarkovChain",
    "28": "pagerank",
    "43": "embed_texts load_model",
    "40": "Tensor Adam cross_entropy",
}


def find_unmet_dependencies(path: Path, route: Sequence[str]) -> Iterator[str]:
    number = path.name[:2]
    # Lesson 00 demonstrates later methods, and asks the reader to understand none of them.
    if number not in route[1:]:
        return
    available = route[: route.index(number) + 1]
    for cell in split_core(read_notebook(path))[0]:
        # A later lesson may be announced, and the recap links to the next lesson of each route.
        named = re.findall(r"(?i)\blessons? (\d\d)\b|\]\((\d\d)_\w+\.ipynb", cell.source)
        used = {other for pair in named for other in pair if other and other < number}
        if cell.source.startswith("**Next:**"):
            continue
        for imported in re.findall(r"from course_lib\.\w+ import (\([^)]*\)|.*)", cell.source):
            names = set(re.findall(r"\w+", imported))
            used |= {
                n
                for n, taught_names in NAMES_BY_LESSON.items()
                if names & set(taught_names.split())
            }
        for other in sorted(used - set(available)):
            yield f"cell {cell.id} uses lesson {other}, which is not before {number} on the route"
