"""The three ways to place a curve. Each takes points and returns what it learned."""

from hotpot.learn.angle import Learned, learn_angle
from hotpot.learn.everything import learn_all
from hotpot.learn.params import learn_params

__all__ = ["Learned", "learn_all", "learn_angle", "learn_params"]
