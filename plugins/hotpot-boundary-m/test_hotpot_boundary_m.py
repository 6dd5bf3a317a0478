import pytest

from hotpot_core import get_boundary
from hotpot_core.testing import assert_conforms


def test_conforms():
    assert_conforms("m")


def test_landmarks():
    assert get_boundary("m")([-2 / 3, 0, 2 / 3]) == pytest.approx([0, -2 / 9, 0])
