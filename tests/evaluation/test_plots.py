"""`plot`, for the tables of `evaluate` and `sweep`."""

import pytest

import fastfca as ff
from tests.examples import generate_ratings

ROWS = generate_ratings(0, 40, 30, 420)


@pytest.fixture(scope="module")
def metrics():
    return ff.evaluate(ff.RAPS(), ff.split(ROWS))


def test_sweep_is_saved_as_a_png_with_one_panel_for_each_precision_type(tmp_path):
    # Matplotlib gives "$" a special meaning in labels.
    model_name = "a $b"
    sweep = ff.sweep({model_name: ff.RAPS()}, ff.split(ROWS), lower=[3, 4, 5])
    path = tmp_path / "sweep.png"
    figure = ff.plot(sweep, path)
    for axes, column in zip(figure.axes, ["precision_type1", "precision_type2"], strict=True):
        assert list(axes.lines[0].get_ydata()) == sweep.filter(model=model_name)[column].to_list()
    assert path.read_bytes().startswith(b"\x89PNG")


def test_evaluation_is_plotted_as_ndcg_bars(metrics):
    bars = ff.plot(metrics).axes[0].patches
    assert [bar.get_width() for bar in bars] == metrics["ndcg_at_n"].to_list()


def test_plot_rejects_a_precision_type_for_bars(metrics):
    with pytest.raises(ff.InputError, match="`precision=` does not apply"):
        ff.plot(metrics, precision=1)
