from hotpot_core import get_boundary
from hotpot_core.testing import assert_conforms


def test_conforms():
    assert_conforms("yinyang")


def test_each_eye_has_the_other_sides_class():
    r, yinyang = 0.5**0.5, get_boundary("yinyang")
    assert yinyang([-r, -r, r, r], [0, r / 2, 0, -r / 2]).tolist() == [0, 1, 1, 0]
