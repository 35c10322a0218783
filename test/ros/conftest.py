import pytest
from ros_graph import WatchedGraph


@pytest.fixture
def graph_of(tmp_path):
    """Makes a graph from launch arguments. None of its nodes may end in a traceback."""
    made = []

    def make(**arguments):
        folder = tmp_path / f"graph{len(made)}"
        folder.mkdir()
        made.append(WatchedGraph(folder, **arguments))
        return made[-1]

    yield make
    for graph in made:
        graph.close()
        assert "Traceback" not in graph.log, graph.log


@pytest.fixture
def one_ring(tmp_path):
    path = tmp_path / "one_ring.yaml"
    path.write_text("rings: {green: grey1}")
    return path
