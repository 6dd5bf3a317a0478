import json

import pytest


@pytest.fixture
def fit(cli, tmp_path):
    def fit(content, *options):
        (tmp_path / "table").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        result = cli("fit", "table", "--no-cv", "--json", *options)
        return result.err if result.code else json.loads(result.out)

    return fit
