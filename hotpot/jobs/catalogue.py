"""Look for installed diagrams and schemes by word."""

from collections.abc import Sequence

from hotpot.models.records import diagram_plane
from hotpot_core import Scheme
from hotpot_core.discovery import registry


def diagrams_about(words: Sequence[str]) -> list[str]:
    """Return those with every word in their name, subject, source, columns or fields."""

    def is_about(name: str) -> bool:
        diagram, distribution, _ = registry().classifiers[name]
        fields = dict(
            diagram.steps if isinstance(diagram, Scheme) else diagram.regions or diagram.fields
        )
        texts = [name, diagram.subject, diagram.description, diagram.citation, distribution]
        known = " ".join(map(str, [*texts, *diagram_plane(name).columns, *fields])).casefold()
        return all(word.casefold() in known for word in words)

    return [name for name in registry().classifiers if not words or is_about(name)]
