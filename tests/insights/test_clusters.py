"""Which groups of vectors count as new classes."""

import numpy as np
import pytest
from sklearn.datasets import load_digits

from evaluators.discovery.clusters import KnownSpace
from evaluators.errors import InputError
from evaluators.sources.vectors import parse_vectors

PIXELS, DIGITS = load_digits(return_X_y=True)
MIN_SUPPORT = 20


def digit_clusters(withheld, seed, rescale=False):
    """The commonest digit of each cluster found, with half the images as the reference."""
    reference, live = np.array_split(np.random.default_rng(seed).permutation(len(DIGITS)), 2)
    reference = reference[DIGITS[reference] != withheld]
    space = KnownSpace(PIXELS[reference], list(map(str, DIGITS[reference])), rescale)
    return {
        np.bincount(DIGITS[live][found.members]).argmax() for found in space.new_clusters(PIXELS[live], MIN_SUPPORT)
    }


@pytest.mark.parametrize("digit", range(10))
def test_a_withheld_digit_is_found_and_nothing_else(digit):
    assert digit_clusters(digit, seed=digit) == {digit}


@pytest.mark.full
@pytest.mark.parametrize("rescale", [False, True], ids=["vector", "columns"])
def test_each_withheld_digit_is_found_in_nine_runs_of_ten(rescale):
    hits = [sum(digit_clusters(digit, seed, rescale) == {digit} for seed in range(10)) for digit in range(10)]
    assert min(hits) >= 9


@pytest.mark.parametrize("rescale", [False, True], ids=["vector", "columns"])
def test_nothing_is_found_when_no_digit_is_withheld(rescale):
    assert [digit_clusters(None, seed, rescale) for seed in range(10)] == [set()] * 10


def blobs(random, width, sizes):
    """Classes of unit spread that lie far apart."""
    classes = np.repeat(np.arange(len(sizes)), sizes)
    centres = np.zeros((len(classes), width))
    centres[:, 0] = classes * (8 + 2 * width**0.5)
    return centres + random.normal(size=centres.shape), list(map(str, classes))


@pytest.mark.parametrize("width", [2, 8, 768])
@pytest.mark.parametrize("known_rows", [60, 600])
def test_the_defaults_suit_any_width_and_size_of_reference(width, known_rows):
    random = np.random.default_rng(0)
    space = KnownSpace(*blobs(random, width, [known_rows] * 3))
    (found,) = space.new_clusters(blobs(random, width, [400, 400, 400, 120])[0], MIN_SUPPORT)
    assert min(found.members) >= 1200
    assert found.nearest_class == "2"


@pytest.mark.parametrize("width", [2, 8])
@pytest.mark.parametrize("sizes", [[1300, 1300, 1300], [3700, 100, 100]], ids=["larger sample", "grown class"])
def test_the_fringe_of_a_known_class_is_not_new(width, sizes):
    for seed in range(5):
        random = np.random.default_rng(seed)
        space = KnownSpace(*blobs(random, width, [100] * 3))
        assert space.new_clusters(blobs(random, width, sizes)[0], MIN_SUPPORT) == []


def test_a_cluster_within_two_sigmas_of_a_class_is_not_new():
    random = np.random.default_rng(0)
    two_lobes = random.normal(size=(400, 2)) + np.repeat([[-20, 0], [20, 0]], 200, axis=0)
    space = KnownSpace(np.vstack([two_lobes, random.normal(size=(400, 2)) + 100]), ["a"] * 400 + ["b"] * 400)

    def found_at(x):
        return len(space.new_clusters(np.vstack([two_lobes, random.normal([x, 0], 0.3, (100, 2))]), MIN_SUPPORT))

    assert (found_at(35), found_at(45)) == (0, 1)


def test_a_column_in_large_units_does_not_drown_the_others():
    random = np.random.default_rng(0)
    known, labels = blobs(random, 3, [200, 200])
    live, units = blobs(random, 3, [200, 200, 60])[0], [1, 1, 1e6]
    (found,) = KnownSpace(known * units, labels, rescale=True).new_clusters(live * units, MIN_SUPPORT)
    assert np.mean(np.array(found.members) >= 400) > 0.9


def test_a_reference_of_one_repeated_vector_is_refused():
    with pytest.raises(InputError, match="only 1 different"):
        KnownSpace(np.ones((50, 4)), ["a"] * 50)


@pytest.mark.parametrize("written", ["[1.5, -2, 3e0]", "[ 1.5 -2.\n  3. ]", "{1.5,-2,3}", "(1.5, -2, 3)", "1.5;-2;3"])
def test_vectors_are_read_as_tools_print_them(written):
    parsed = parse_vectors([[written]], ["embedding"])
    assert (parsed.vectors.tolist(), parsed.problem) == ([[1.5, -2, 3]], None)


def test_columns_may_hold_decimal_commas_and_flags():
    assert parse_vectors([["1,5", "true", "[2, 3]"]], ["a", "b", "c"]).vectors.tolist() == [[1.5, 1, 2, 3]]


def test_bad_vectors_are_counted_and_left_out():
    rows = [["[1, 2]"], ["[1, 2, 3]"], [None], ["[1, nan]"], ["[1, ..., 2]"], ["[3, 4]"]]
    parsed = parse_vectors(rows, ["embedding"])
    assert parsed.places == [0, 5]
    assert parsed.problem == (
        "of 6 sampled rows, 1 lack a feature and 2 hold something other than finite numbers and 1 have 3 numbers, not 2"
    )
