"""A dense result that does not fit in memory is refused before it is computed."""

import numpy as np
import pytest
from scipy import sparse

from course_lib import embedding, validation


@pytest.fixture(autouse=True)
def limit_memory_to_4_gb(tmp_path, monkeypatch):
    path = tmp_path / "memory.max"
    path.write_text(str(4 * 10**9))
    monkeypatch.setattr(validation, "CGROUP_MEMORY_LIMIT", path)


@pytest.mark.parametrize("name", ["linear_kernel", "polynomial_kernel", "rbf_kernel"])
def test_a_kernel_of_30_000_rows_is_refused(name):
    kernel, X = getattr(embedding, name), np.ones((30_000, 2))
    with pytest.raises(ValueError, match=r"30,000 × 30,000 .* memory\. Pass fewer rows"):
        kernel(X)
    assert kernel(X, X[:3]).shape == (30_000, 3)


@pytest.mark.parametrize("model", [embedding.PCA(), embedding.TruncatedSVD(2000)])
def test_every_component_of_wide_sparse_data_is_refused(model):
    with pytest.raises(ValueError, match=r"memory\. Lower n_components"):
        model.fit(sparse.eye_array(2000, 300_000))


def test_a_large_inverse_transform_is_refused():
    model = embedding.PCA(1).fit(sparse.eye_array(3, 300_000))
    with pytest.raises(ValueError, match=r"memory\. Pass fewer rows"):
        model.inverse_transform(np.ones((2000, 1)))


@pytest.mark.parametrize(
    "function",
    [embedding.center_kernel, embedding.fix_signs, lambda M: embedding.top_eigenvectors(M, 2)],
)
def test_a_sparse_matrix_too_large_to_make_dense_is_refused(function):
    with pytest.raises(ValueError, match="does not fit in memory"):
        function(sparse.eye_array(30_000))
