import pytest

from hotpot_core import get_boundary
from hotpot_core.testing import assert_conforms


def test_conforms():
    assert_conforms("wave")


def test_landmarks():
    assert get_boundary("wave")([-0.5, 0, 0.5, 1]) == pytest.approx([-0.5, 0, 0.5, 0])
