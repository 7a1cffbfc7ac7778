import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ocrfast import Index, _core


def assert_search_is_exact(vectors, queries, k):
    distances, ids = Index(vectors).search(queries, k)
    for query, found_distances, found_ids in zip(queries, distances, ids, strict=True):
        differences = vectors.astype(np.float64) - query
        expected = np.einsum("ij,ij->i", differences, differences)
        nearest = np.argsort(expected, kind="stable")[:k]
        if vectors.dtype == np.uint8:
            assert found_ids.tolist() == nearest.tolist()
            assert found_distances.tolist() == expected[nearest].tolist()
        else:
            # Each of 16 running sums rounds once for each of its terms.
            tolerance = (vectors.shape[1] / 16 + 8) * np.finfo(np.float32).eps
            assert len(set(found_ids)) == k
            np.testing.assert_allclose(found_distances, expected[nearest], tolerance, 1e-37)
            np.testing.assert_allclose(expected[found_ids], expected[nearest], tolerance, 1e-37)


def make_low_rank_rows(rng, count, dimensions):
    """Returns rows of rank 12 plus noise, which resemble glyph features."""
    mixed = rng.normal(size=(count, 12)) @ rng.normal(size=(12, dimensions))
    return 128 + 12 * mixed + rng.normal(0, 4, mixed.shape)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("dimensions", [1, 3, 16, 17, 63, 64, 65, 200])
@pytest.mark.parametrize("count", [1, 17, 1100])
def test_search_matches_numpy(isa, dtype, dimensions, count):
    rng = np.random.default_rng(dimensions)
    rows = rng.uniform(0, 256, (count + 7, dimensions)).astype(dtype)
    assert_search_is_exact(rows[:count], rows[count - 1 :], min(count, 5))


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_pruning_is_exact_for_in_and_out_of_distribution_queries(isa, dtype):
    rng = np.random.default_rng(0)
    rows = make_low_rank_rows(rng, 9006, 130).clip(0, 255).astype(dtype)
    rows[-3:] = rng.integers(0, 256, (3, 130))
    assert_search_is_exact(rows[:9000], rows[8998:], 7)


def test_pruning_is_exact_if_the_rank_is_below_the_axis_count():
    rng = np.random.default_rng(1)
    rows = np.repeat(rng.integers(0, 256, (8300, 2), np.uint8), 64, axis=1)
    assert_search_is_exact(rows[:-5], rows[-5:], 20)


@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1e12, 0), (1, 1e6)])
def test_floats_of_any_scale_and_with_outliers(scale, shift):
    rows = make_low_rank_rows(np.random.default_rng(2), 8300, 128)
    rows[[5, -1]] *= 1e3
    rows = (rows * scale + shift).astype(np.float32)
    assert_search_is_exact(rows[:-4], rows[-4:], 3)


@given(arrays(np.float32, (45, 3), elements=st.floats(-1e6, 1e6, width=32)), st.integers(1, 40))
def test_arbitrary_floats(rows, k):
    assert_search_is_exact(rows[:40], rows[38:], k)


def test_ties_go_to_the_lowest_id_over_several_batches(isa):
    rows = np.random.default_rng(3).integers(0, 2, (2500, 6), np.uint8)
    assert_search_is_exact(rows, rows[:200], 60)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("count", [32, 33, 1500])
def test_any_k_in_any_storage_order(dtype, count):
    rows = np.random.default_rng(count).uniform(0, 256, (count, 3)).astype(dtype)
    farthest_first = rows[np.argsort(-np.square(rows, dtype=float).sum(axis=1))]
    queries = np.vstack([rows[:2], 0 * rows[:1]])
    for vectors in (rows, farthest_first, farthest_first[::-1], 0 * rows):
        for k in (1, 2, 3, count // 3, count - 1, count):
            assert_search_is_exact(vectors, queries, k)


def test_distances_beyond_32_bits(isa):
    rows = np.zeros((3, 70_000), np.uint8)
    rows[1], rows[2, ::2] = 255, 255
    assert_search_is_exact(rows, rows, 3)


def test_float_distances_are_identical_on_every_isa(isa):
    rows = np.random.default_rng(4).normal(size=(300, 75)).astype(np.float32)
    distances, _ = Index(rows).search(rows, 4)
    _core.set_active_isa("portable")
    assert np.array_equal(distances, Index(rows).search(rows, 4)[0])


def test_accepts_any_strides_copies_the_vectors_and_pickles():
    rows = np.arange(60, dtype=np.uint8).reshape(6, 10).T[::2]
    query, index = rows[3].copy(), Index(rows)
    rows[:] = 0
    assert pickle.loads(pickle.dumps(index)).search(query)[1].tolist() == [[3]]
    assert index.search(rows[:0], 2)[0].shape == (0, 2)


VALID = np.ones((4, 3), np.float32)


@pytest.mark.parametrize(
    ("vectors", "queries", "k", "message"),
    [
        (VALID[0], VALID, 1, "shape"),
        (VALID[:0], VALID, 1, "empty"),
        (VALID[:, :0], VALID, 1, "empty"),
        (VALID.astype(complex), VALID, 1, "dtype"),
        (VALID * np.nan, VALID, 1, "vectors contain NaN"),
        (VALID * 1e30, VALID, 1, "overflow"),
        (VALID, VALID * np.inf, 1, "queries contain NaN"),
        (VALID, VALID.T, 1, "shape"),
        (VALID.astype(np.uint8), VALID, 1, "dtype"),
        (VALID, VALID, 0, "k must"),
        (VALID, VALID, 5, "k must"),
    ],
)
def test_invalid_input_raises_a_specific_error(vectors, queries, k, message):
    with pytest.raises(ValueError, match=message):
        Index(vectors).search(queries, k)


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1.7e9, 1), (0, 1e-30), (0, 1e30)])
def test_float64_keeps_the_precision_of_differences(offset, scale):
    rows = offset + scale * np.random.default_rng(0).random((220, 6))
    vectors, queries = rows[:200], rows[200:]
    expected = np.square(queries[:, None] - vectors).sum(axis=2)

    for index in (Index(vectors), pickle.loads(pickle.dumps(Index(vectors)))):
        distances, ids = index.search(queries, 3)
        assert np.array_equal(ids, expected.argsort(axis=1)[:, :3])
        np.testing.assert_allclose(distances, np.sort(expected)[:, :3], 1e-5)


def test_lists_and_other_dtypes_are_accepted():
    index = Index([[0, 0], [3, 4]])
    assert [part.tolist() for part in index.search([3, 3], 2)] == [[[1, 18]], [[1, 0]]]
    assert Index(np.eye(2, dtype=np.float32)).search([0.1, 0.9])[1].tolist() == [[1]]
    for invalid_value in (np.nan, np.inf):
        with pytest.raises(ValueError, match="NaN or infinity"):
            Index([[0, 0], [invalid_value, 4]])


def test_repr_gives_the_shape_and_dtype():
    assert repr(Index(np.zeros((5, 3)))) == "<Index of 5 float64 vectors with 3 dimensions>"


def test_oversized_arguments_are_rejected_before_they_are_copied():
    with pytest.raises(ValueError, match="vectors must have at most 2,000,000,000 elements"):
        Index(np.broadcast_to(1.0, (10**9, 3)))
    with pytest.raises(ValueError, match=r"result.* must have at most"):
        Index(np.zeros((1000, 1))).search(np.broadcast_to(1.0, (10**7, 1)), 1000)
