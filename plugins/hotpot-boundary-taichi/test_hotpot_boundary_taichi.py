import pytest

from hotpot_core import get_boundary
from hotpot_core.testing import assert_conforms


def test_conforms():
    assert_conforms("taichi")


def test_landmarks():
    r = 2**0.5 / 2
    assert get_boundary("taichi")([-2, -r, 0, r, 2]) == pytest.approx([0, r, 0, -r, 0])
