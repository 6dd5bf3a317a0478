import pytest

import hotpot


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="t.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return saved


@pytest.fixture
def classes(saved):
    """Class a file's text by one diagram."""
    return lambda text, name, **options: hotpot.classify(saved(text), name, **options)[
        name
    ].tolist()
