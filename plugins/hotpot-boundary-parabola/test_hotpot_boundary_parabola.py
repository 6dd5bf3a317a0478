import pytest

from hotpot_core import get_boundary
from hotpot_core.testing import assert_conforms


def test_conforms():
    assert_conforms("parabola")


def test_landmarks():
    assert get_boundary("parabola")([-3, 0, 2]) == pytest.approx([9, 0, 4])
