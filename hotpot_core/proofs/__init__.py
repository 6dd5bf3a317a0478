"""Prove or refute a curve's continuity and symmetry. docs/mathematics.md gives the method."""

from hotpot_core.proofs.check import check_boundary, require_sound
from hotpot_core.proofs.report import Report, Verdict

__all__ = ["Report", "Verdict", "check_boundary", "require_sound"]
