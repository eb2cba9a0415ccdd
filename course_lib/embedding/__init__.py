"""Kernels, principal components and kernel PCA (lessons 17 to 20)."""

lazy from course_lib.embedding.eigen import fix_signs, top_eigenvectors
lazy from course_lib.embedding.kernel_pca import KernelPCA
lazy from course_lib.embedding.kernels import (
    center_kernel,
    linear_kernel,
    polynomial_kernel,
    rbf_kernel,
)
lazy from course_lib.embedding.pca import PCA, TruncatedSVD

__all__ = [name for name in dir() if not name.startswith("_")]
