"""A forked child gives the same results as its parent, and does not hang."""

import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows does not fork")


def test_forked_child_gives_the_same_results_as_its_parent(run_python, monkeypatch, tmp_path):
    monkeypatch.setenv("OUTPUT_DIRECTORY", str(tmp_path))
    script = """
        import faulthandler, os
        from pathlib import Path
        import fastfca as ff, polars as pl
        from tests.examples import SAMPLES, generate_baskets, generate_ratings

        output_directory = Path(os.environ["OUTPUT_DIRECTORY"])
        rating_rows = []
        for user, item, rating in generate_ratings(0, 2000, 400, 60_000):
            rating_rows.append((f"u{user}", f"i{item}", rating))
        item_lists = [[f"i{item}" for item in basket] for basket in generate_baskets(0, 9000, 200, 14)]
        utility = {f"i{item}": 1 + item % 7 for item in range(200)}

        invoice_rows = []
        for index, items in enumerate(item_lists * 3):
            price = f"{index % 9},5"
            date = f"2024-01-{1 + index % 28:02}"
            invoice_rows.extend((f"b{index}", item, price, date) for item in items)
        invoice_rows.append(("b0", None, "1", None))
        invoices = pl.DataFrame(invoice_rows, ["basket", "item", "price", "date"], orient="row")
        invoices_path = output_directory / "invoices.csv"
        invoices.write_csv(invoices_path)

        def compute_results(model):
            ratings = model.ratings
            baskets = ff.Baskets(item_lists)
            rules = ff.adaptive_rules(baskets, utility)
            drinks = ff.read_context(SAMPLES / "drinks.csv")
            frames = [
                model.recommend(),
                model.explain("u1", "i399"),
                ff.RAPS().fit(ratings.frame).partial_fit([("new", "i1", 5)]).recommend(fallback="popular"),
                ff.evaluate(ff.RAPS(), ff.split(ratings))["ndcg_at_n"].to_frame(),
                ff.evaluate({"lists": model.recommend()}, ff.split(ratings), per_user=True),
                model.find_similar_items(),
                model.recommend(["guest", "u1"], fallback="popular"),
                ff.format_reasons(model.explain_for(ratings.frame[:9], ratings.frame["item"][:300])),
                ff.IntervalPatterns(ratings).describe(ratings.frame["user"]),
                rules.frame,
                ff.association_rules(baskets, min_count=3).prune().recommend(item_lists),
                ff.frequent_itemsets(ff.Baskets(invoices), min_count=2, kind="closed"),
                ff.high_utility_itemsets(ff.read_baskets(invoices_path), top=9),
                ff.read_ratings(invoices_path, user="basket", rating="price").frame,
                ff.Context(ff.frequent_itemsets(baskets, min_count=2)["items"]).implications(400),
                ff.IntervalPatterns(ratings).concepts(250),
                ff.IntervalPatterns({"size": [1, 2, 3], "shop": ["p", "q", "q"]}).find_subgroups([False, True, False]),
                drinks.reduce().to_frame(),
                drinks.compute_arrows(),
                drinks.implications(basis="proper-premises", background=drinks.implications(2)),
                drinks.lattice().mine_rules().frame,
                ff.read_ratings(SAMPLES / "ratings.csv").frame,
                ff.adaptive_rules(ff.read_baskets(SAMPLES / "invoices.csv")).frame,
            ]
            for suffix in ("parquet", "json", "csv"):
                ff.export(rules, output_directory / f"rules.{suffix}")
            exported_lines = (output_directory / "rules.csv").read_text().splitlines()
            return {
                "tables": [frame.rows() for frame in frames],
                "predictions": model.predict("u1", ratings.frame["item"]).tolist(),
                "exported_cells": [line.split(",")[0] for line in exported_lines],
            }

        with ff.config(threads=2):
            model = ff.SlopeOne().fit(rating_rows)
            expected = compute_results(model)
            if os.fork() == 0:
                faulthandler.dump_traceback_later(40, exit=True)
                os._exit(0 if compute_results(model) == expected else 1)
        _, wait_status = os.wait()
        assert wait_status == 0
        print("same")
    """
    assert run_python(script) == "same"


@pytest.mark.parametrize("is_loaded", [False, True], ids=["polars not loaded", "polars loaded"])
def test_child_avoids_polars_threads_only_if_polars_was_loaded_before_the_fork(run_python, is_loaded):
    script = f"""
        import os, fastfca

        if {is_loaded}:
            import polars
        if os.fork() == 0:
            import polars

            os._exit(fastfca.system.is_polars_fork_unsafe())
        _, wait_status = os.wait()
        print(wait_status != 0)
    """
    assert run_python(script) == str(is_loaded)


@pytest.mark.parametrize("start_method", ["fork", "forkserver"])
def test_lazy_frame_is_collected_in_a_worker(run_python, write_file, start_method):
    script = f"""
        import multiprocessing, fastfca as ff, narwhals as nw, polars as pl
        from tests.examples import SAMPLES

        def count_ratings(use_narwhals):
            frame = pl.scan_csv(SAMPLES / "ratings.csv").filter(pl.nth(2) >= 4)
            return len(ff.Ratings(nw.from_native(frame) if use_narwhals else frame))

        # The fork server imports this module, which starts polars' threads there too.
        expected = count_ratings(False)
        if __name__ == "__main__":
            with multiprocessing.get_context("{start_method}").Pool(1) as pool:
                print(pool.map_async(count_ratings, [False, True]).get(30) == [expected] * 2)
    """
    path = write_file(textwrap.dedent(script), "main.py")
    assert run_python(f"import runpy; runpy.run_path({str(path)!r}, run_name='__main__')") == "True"


def test_concatenated_frame_is_exported_in_a_forked_child(run_python, tmp_path):
    script = f"""
        import faulthandler, os, fastfca as ff, polars as pl
        from tests.examples import SAMPLES

        rules = ff.association_rules(ff.read_baskets(SAMPLES / "invoices.csv")).with_measures("conviction")
        frame = pl.concat([rules.frame.explode("consequent").sort("count")] * 5)
        if os.fork() == 0:
            faulthandler.dump_traceback_later(30, exit=True)
            for suffix in ("parquet", "json", "csv"):
                ff.export(frame, f"{tmp_path}/rules.{{suffix}}")
            os._exit(0)
        _, wait_status = os.wait()
        assert wait_status == 0
        print(pl.read_parquet("{tmp_path}/rules.parquet").rows() == frame.rows())
    """
    assert run_python(script) == "True"
