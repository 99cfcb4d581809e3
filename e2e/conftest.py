import os
import tempfile
from pathlib import Path

import pytest

from client import Workspace


@pytest.fixture
def workspace():
    (claude,) = Path(__file__).parent.glob("node_modules/@anthropic-ai/claude-code-*/claude")
    # Short, because the client puts a socket in it.
    with tempfile.TemporaryDirectory(prefix="e2e-") as root:
        workspace = Workspace(Path(root).resolve(), Path(os.environ["PITON"]), claude)
        yield workspace
        workspace.settle()
