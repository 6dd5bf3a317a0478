from hotpot_core import get_boundary
from hotpot_core.testing import assert_conforms


def test_conforms():
    assert_conforms("ellipse")


def test_landmarks():
    assert get_boundary("ellipse")([0, 1, 0, 1.1], [0, 0, 0.6, 0]).tolist() == [1, 1, 0, 0]
