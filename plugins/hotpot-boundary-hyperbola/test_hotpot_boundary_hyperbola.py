import pytest

from hotpot_core import get_boundary
from hotpot_core.testing import assert_conforms


def test_conforms():
    assert_conforms("hyperbola")


def test_landmarks():
    assert get_boundary("hyperbola")([-0.4, 0, 0.4]) == pytest.approx([0.5, 0.3, 0.5])
