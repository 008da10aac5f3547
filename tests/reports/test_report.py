import base64
import json
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import pandas as pd
import pytest
from support.simulated_runs import PAPER, episodes, flight, training_tables, write_run, write_solo

from teamplay.core.errors import TeamplayError
from teamplay.games.protocol import Finding
from teamplay.games.registry import make_game
from teamplay.recordings.files import save_recording
from teamplay.reports.report import headline, write_report
from teamplay.reports.sections.paper import verdict
from teamplay.stats.bootstrap import Estimate


def row(summary, table, **wanted):
    (found,) = (each for each in summary["tables"][table] if wanted.items() <= each.items())
    return found


def cautioned(summary, words):
    return any(words in caution for caution in summary["cautions"])


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def small_run(folder, methods=("ccp",), pools=("ccp",), **settings):
    return write_run(folder, episodes(methods, pools), make_game("lander", **settings))


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quick") / "run"
    write_run(folder, episodes(["ccp"], ["ccp"]), scale=episodes(["random"], ["ccp"]), **training_tables(["ccp"]))
    write_solo(folder, "constrained", 6)
    write_solo(folder, "unconstrained", 1)
    save_recording(folder / "recordings/crossplay-ccp.recording", [flight("ccp-0", 3, 0, frames=6)])
    return folder, write_report([folder], folder)


@pytest.fixture(scope="module")
def standard(tmp_path_factory):
    table, folder = episodes(PAPER, PAPER, replicates=5, partners=6, seeds=3), tmp_path_factory.mktemp("standard")
    return table, write_report([write_run(folder / "run", table)], folder)


def test_the_summary_is_returned_and_each_table_has_its_files(quick):
    folder, summary = quick
    assert json.loads((folder / "summary.json").read_text()) == summary
    assert {"scores", "scale", "paper", "profiles", "solo", "calibration", "features"} <= set(summary["tables"])
    expected = {f"{name}.{kind}" for name in summary["tables"] for kind in ("csv", "tex")}
    assert {path.name for path in (folder / "tables").iterdir()} == expected
    assert pd.read_csv(folder / "tables/scores.csv")["score_low"][0] == summary["tables"]["scores"][0]["score"]["low"]


def test_the_page_needs_nothing_else(quick):
    page = (quick[0] / "report.html").read_text()
    assert {address[:5] for address in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:", "#sect"}
    assert "data:image/gif" in page and "<script" not in page


def test_a_moved_run_gives_the_same_bytes(quick, tmp_path):
    moved = shutil.copytree(
        quick[0], tmp_path / "elsewhere", ignore=shutil.ignore_patterns("tables", "*.html", "summary*")
    )
    write_report([moved], moved)
    assert files(moved) == files(quick[0])


def test_one_replicate_says_what_its_interval_leaves_out(quick, standard):
    assert cautioned(quick[1], "leave out how another training run") and not cautioned(quick[1], "share its training")
    assert cautioned(standard[1], "share its training pool") and not cautioned(standard[1], "One replicate")


def test_the_headline(quick, standard):
    table = headline(quick[1])
    assert list(table.columns) == ["method", "with ccp"] and list(table["method"]) == ["ccp", "random (for scale)"]
    assert table["with ccp"][0].startswith(f"{episodes(['ccp'], ['ccp'])['score'].mean():.1f} [")
    assert list(headline(standard[1]).columns) == ["method", *(f"with {pool}" for pool in PAPER), "all pools"]


def test_solo_returns_and_calibration(quick):
    assert row(quick[1], "solo", group="constrained")["return"]["value"] == pytest.approx(240, abs=6)
    few, many = (row(quick[1], "calibration", seeds=seeds) for seeds in (5, 100))
    # Snapshots gain 10 each, and paired differences deviate by 28.
    assert many["smallest_detectable_gain"] == pytest.approx(2.5 * 28 / 10, rel=0.1)
    assert few["share_of_improvements_found"] < 0.3 and many["share_of_improvements_found"] > 0.8


def test_figures_are_the_means_of_the_right_episodes(standard):
    table, summary = standard
    means = table.pivot_table("score", "method", "pool")
    apart, others = means.loc["ccp"] - means.loc["fcp"], ["ccp", "fcp", "marl"]
    contrast = row(summary, "contrasts", first="ccp", second="fcp")
    for found, expected in [
        (row(summary, "scores", method="fcp", pool="pbt")["score"], means["pbt"]["fcp"]),
        (row(summary, "overall", method="marl")["score"], means.loc["marl"].mean()),
        (
            row(summary, "matched", method="pbt")["other_minus_matched"],
            means.loc["pbt", others].mean() - means["pbt"]["pbt"],
        ),
        (contrast["all_partners"], apart.mean()),
        (contrast["constrained_partners"], apart["ccp"]),
        (contrast["unconstrained_partners"], apart.drop("ccp").mean()),
        (
            row(summary, "deviation", pool="fcp")["standard_deviation"],
            table[table["pool"] == "fcp"].groupby("partner")["score"].mean().std(),
        ),
    ]:
        assert found["value"] == pytest.approx(expected, rel=1e-6)
        assert found["low"] < expected < found["high"]
    assert contrast["probability_of_improvement"]["value"] > 0.9


def test_claims_are_judged_against_the_planted_effects(standard):
    verdicts = {each["result"]: each["verdict"] for each in standard[1]["tables"]["paper"]}
    assert len(verdicts) == len(make_game("lander").published.findings)
    assert verdicts["ccp, other pools minus matched"] == "held"
    assert verdicts["fcp, lowest other pool minus the ccp pool"] == "held"
    assert verdicts["ccp minus fcp, unconstrained partners"] == "did not hold: above 0"
    assert verdicts["partner deviation in the ccp pool"] == "ours is lower"


def test_a_partial_run_is_set_beside_only_what_it_measured(quick):
    results = [each["result"] for each in quick[1]["tables"]["paper"]]
    assert results == ["ccp with the ccp pool", "partner deviation in the ccp pool"]
    assert "comparison is rough" in (quick[0] / "report.html").read_text()


@pytest.mark.parametrize(
    ("claim", "ours", "expected"),
    [
        ({"sign": 1}, (5, -1, 9), "not confirmed"),
        ({"sign": 1}, (-5, -9, -1), "did not hold: below 0"),
        ({"sign": 0}, (5, -1, 9), "held"),
        ({"sign": 0}, (5,), "no interval"),
        ({"figure": (3,)}, (5, 4, 9), "ours is higher"),
        ({"span": (7, 29)}, (5, 4, 9), "consistent"),
    ],
)
def test_verdicts(claim, ours, expected):
    assert verdict(Finding("away", ("ccp",), **claim), Estimate(*ours)) == expected


def test_without_people_pilots_meet_the_papers_means(quick):
    folder, summary = quick
    presses = row(summary, "paper_people", feature="side presses a second")
    assert (presses["paper_people"], presses["closer_to_paper_people"]) == (0.94, "constrained")
    assert len(summary["tables"]["features"]) == 22 and "nearer" not in summary["tables"]
    assert "No people have been recorded" in (folder / "report.html").read_text()


@pytest.mark.parametrize(("real", "name"), [(True, "people"), (False, "simulated people")])
def test_recorded_people_become_the_reference_and_simulated_ones_are_called_so(tmp_path, real, name):
    folder = small_run(tmp_path / "run")
    for group, hold in [("constrained", 6), ("unconstrained", 1), ("people", 8)]:
        write_solo(folder, group, hold, person=real and group == "people")
    summary = write_report([folder], folder)
    assert row(summary, "nearer", to=name)["nearer_by"]["low"] > 0
    assert {each["against"] for each in summary["tables"]["feature_measures"]} == {name}
    assert row(summary, "closer", measure="wasserstein")["constrained"] > 11
    assert ("No people have been recorded" in (folder / "report.html").read_text()) != real


@pytest.mark.parametrize("replicates", [1, 3])
def test_self_play_is_shown_beside_the_agent_alone(tmp_path, replicates):
    team, alone = (
        episodes(["selfplay"], [pool], replicates, seeds=10, seed=len(pool), grid=True) for pool in ("self", "alone")
    )
    scale = pd.concat([alone, episodes(["scripted"], ["self", "alone"], grid=True)])
    summary = write_report([write_run(tmp_path / "run", team, make_game("overcooked"), scale=scale)], tmp_path)
    assert row(summary, "alone", method="scripted (for scale)")["team_minus_alone"]["value"] > 80
    by_replicate = [each["score"] for each in summary["tables"].get("replicates", ())]
    assert by_replicate == pytest.approx(list(team.groupby("replicate")["score"].mean()) if replicates > 1 else [])
    gain = row(summary, "alone", method="selfplay")["team_minus_alone"]
    assert gain["value"] == pytest.approx(team["score"].mean() - alone["score"].mean()) and gain["low"] > 0
    second = row(summary, "work", seat=1)
    assert (second["share"]["value"], second["share_of_the_busier_player"]["value"]) == (0.2, 0.8)
    assert cautioned(summary, "its own copy") and cautioned(summary, "test seeds only") == (replicates == 1)
    assert not {"overlaps", "paper", "deviation"} & set(summary["tables"])
    assert list(headline(summary).columns) == ["method", "with self", "alone"]


def test_partners_that_are_not_strangers_are_marked(tmp_path):
    table = episodes(["mine"], ["friends", "others"])
    table.loc[table["partner"] == "friends-test-1", "overlap"] = "lineage, weights"
    summary = write_report([write_run(tmp_path / "run", table)], tmp_path)
    assert [(each["partner"], each["shares"]) for each in summary["tables"]["overlaps"]] == [
        ("friends-test-1", "lineage, weights")
    ]
    assert row(summary, "scores", pool="friends")["not_strangers"] == 1 and cautioned(summary, "not zero-shot")


def test_users_text_stays_text(tmp_path):
    name = '=1+1 <b id="x">$\\frac{$ & 50%_ \N{HIRAGANA LETTER A}\x01'
    table = episodes([name, "_plain"], [name, "other"]).rename(columns={"event_landed": f"event_{name}"})
    summary = write_report([write_run(tmp_path / "run", table, title=name)], tmp_path)
    page, tags, texts = (tmp_path / "report.html").read_text(encoding="utf-8"), set(), []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(page)
    assert "b" not in tags and name.replace("\x01", " ") in texts
    drawings = [ElementTree.fromstring(base64.b64decode(each)) for each in re.findall(r'svg\+xml;base64,([^"]*)', page)]
    assert drawings and all("=1+1 <b" in "".join(drawing.itertext()) for drawing in drawings)
    assert pd.read_csv(tmp_path / "tables/overall.csv")["method"][0].startswith("'=1+1")
    assert r"\$\textbackslash{}frac\{\$ \& 50\%\_" in (tmp_path / "tables/overall.tex").read_text(encoding="utf-8")
    assert summary["tables"]["overall"][0]["method"] == name


def test_joined_runs_are_contrasted_on_the_pool_that_they_share(tmp_path):
    first = write_run(tmp_path / "a", episodes(["ccp"], ["ccp", "pbt"]), scale=episodes(["random"], ["ccp"]))
    second = write_run(tmp_path / "b", episodes(["ccp", "marl"], ["ccp"]), scale=episodes(["random"], ["ccp"]))
    summary = write_report([first, second, first], tmp_path)
    assert [each["method"] for each in summary["tables"]["overall"]] == ["ccp (a)", "ccp (b)", "marl"]
    at_home = {each["method"]: each["score"]["value"] for each in summary["tables"]["scores"] if each["pool"] == "ccp"}
    contrast = row(summary, "contrasts", first="ccp (a)", second="marl")["all_partners"]["value"]
    assert contrast == pytest.approx(at_home["ccp (a)"] - at_home["marl"], abs=1e-3)
    assert row(summary, "matched", method="ccp (a)")["matched_pool"]["value"] == at_home["ccp (a)"]
    assert row(summary, "scale", method="random")["episodes"] == 20 and cautioned(summary, "cannot be ranked")


@pytest.mark.parametrize("differing", ["partners", "settings"])
def test_pools_that_only_share_a_name_are_never_contrasted(tmp_path, differing):
    table = episodes(["pbt"], ["ccp"])
    table["partner_id"] += " of another seed" * (differing == "partners")
    second = write_run(tmp_path / "b/run", table, make_game("lander", off_pad_penalty=5 * (differing == "settings")))
    summary = write_report([small_run(tmp_path / "a/run"), second], tmp_path)
    assert [each["pool"] for each in summary["tables"]["scores"]] == ["ccp (a/run)", "ccp (b/run)"]
    assert "contrasts" not in summary["tables"]
    assert cautioned(summary, "off_pad_penalty") == (differing == "settings")


def test_the_paper_is_set_beside_the_fullest_run_without_mixing_pools(tmp_path):
    small = episodes(["ccp"], ["ccp"]).assign(score=0.0, partner_id=lambda table: table["partner"])
    full = write_run(tmp_path / "full", episodes(["ccp", "pbt"], ["ccp"]))
    joined = write_report([write_run(tmp_path / "small", small), full], tmp_path)
    assert joined["tables"]["paper"] == write_report([full], tmp_path)["tables"]["paper"]


def test_runs_of_different_games_are_refused(tmp_path):
    kitchen = write_run(tmp_path / "b", episodes(["selfplay"], ["self"]), make_game("overcooked"))
    with pytest.raises(TeamplayError, match=r"different games: .* lander .* overcooked"):
        write_report([small_run(tmp_path / "a"), kitchen], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_new_report_removes_the_old_ones_tables_and_nothing_else(tmp_path):
    write_report([small_run(tmp_path / "a", ["ccp", "pbt"])], tmp_path)
    (tmp_path / "tables/mine.csv").write_text("kept")
    assert (tmp_path / "tables/contrasts.csv").exists()
    write_report([small_run(tmp_path / "b")], tmp_path)
    assert not (tmp_path / "tables/contrasts.csv").exists() and (tmp_path / "tables/mine.csv").exists()


def edit_description(old, new):
    return lambda folder: (folder / "run.json").write_text((folder / "run.json").read_text().replace(old, new))


def edit_episodes(change):
    return lambda folder: change(pd.read_parquet(folder / "episodes.parquet")).to_parquet(folder / "episodes.parquet")


def test_scores_outlive_the_rules_that_they_were_made_under(tmp_path):
    folder = small_run(tmp_path / "run")
    edit_description('"rules_version": ', '"rules_version": 9')(folder)
    summary = write_report([folder], folder)
    assert cautioned(summary, "of the rules of lander") and "scores" in summary["tables"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (shutil.rmtree, "no such folder"),
        (lambda folder: (folder / "run.json").unlink(), "no run.json"),
        (edit_description("}", ""), "run.json: damaged"),
        (edit_description('"title"', '"name"'), r"damaged \(title"),
        (edit_description('"format_version": 1', '"format_version": 2'), "needs a newer teamplay"),
        (lambda folder: (folder / "episodes.parquet").unlink(), "episodes.parquet: missing"),
        (lambda folder: (folder / "curves.parquet").write_text("a,b"), "curves.parquet: damaged"),
        (edit_episodes(lambda table: table.drop(columns="score")), "no column 'score'"),
        (edit_episodes(lambda table: table.assign(score="high")), "not of type float"),
        (edit_episodes(lambda table: table.assign(score=float("nan"))), "score is missing"),
        (edit_episodes(lambda table: table.assign(replicate=table.index // 10)), "not every replicate of 'ccp' met"),
        (lambda folder: (folder.parent / "out").write_text(""), "out: not a folder"),
    ],
)
def test_a_damaged_run_gets_one_line_with_the_cause(tmp_path, damage, cause):
    damage(folder := small_run(tmp_path / "run"))
    with pytest.raises(TeamplayError, match=cause) as caught:
        write_report([folder], tmp_path / "out")
    assert "\n" not in str(caught.value)
