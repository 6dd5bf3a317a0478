import pytest

from hotpot_core import get_boundary
from hotpot_core.testing import assert_conforms


def test_conforms():
    assert_conforms("line")


def test_landmarks():
    assert get_boundary("line")([-3, 0, 5]) == pytest.approx([0, 0, 0])
