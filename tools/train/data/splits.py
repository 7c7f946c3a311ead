"""Which designs train, validate and test, and which kernels each fold holds out."""

import hashlib

TRAIN, VALIDATION, TEST = range(3)
SPLITS = {"train": TRAIN, "validation": VALIDATION, "test": TEST}
NO_FOLD = -1

FOLDS = (
    ("atax", "syr", "fdtd", "md", "gemm-blocked"),
    ("bicg", "2mm", "3mm", "jacobi", "trmm", "nw"),
    ("gemver", "mvt", "symm", "seidel", "heat", "spmv", "adi"),
    (
        *("gesummv", "correlation", "covariance", "doitgen", "gemm-p", "gemm-ncubed"),
        *("gemm_MEDIUM", "stencil", "aes"),
    ),
)
FINAL_FOLD = len(FOLDS) - 1  # kept for final scores: no choice may rest on it
GNOSIS_HELD_OUT = ("kmeans", "hotspot", "lud", "md-knn", "sort-radix")


def split_of(kernel: str, key: str) -> int:
    """The same in every tool version, part and clock, so that no design is on both sides."""
    bucket = int(hashlib.sha256(f"{kernel}:{key}".encode()).hexdigest()[:8], 16) % 100
    return TRAIN if bucket < 70 else VALIDATION if bucket < 85 else TEST


def fold_of(kernel: str) -> int:
    """The fold that holds the kernel out, or NO_FOLD if it always trains."""
    name = kernel.removeprefix("machsuite-")
    return next((fold for fold, names in enumerate(FOLDS) if name.startswith(names)), NO_FOLD)


def is_held_out(application: str) -> bool:
    """Whether the Vitis hold-out has this gnosis application, whose name opens with its suite."""
    return application.replace("_", "-").partition("-")[2].startswith(GNOSIS_HELD_OUT)
