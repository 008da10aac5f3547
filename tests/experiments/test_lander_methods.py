import pandas as pd
import pytest
from support.tiny import LANDER

import teamplay
from teamplay import TeamplayError
from teamplay.agents.limits import Limited
from teamplay.experiments.design import Design
from teamplay.experiments.resolve import resolve
from teamplay.jobs.graph import in_order
from teamplay.learning import training
from teamplay.methods.teach import course_of

METHODS = ["ccp", "pbt", "fcp", "marl"]


@pytest.fixture(scope="module")
def standard():
    return Design(resolve("lander", "standard").experiment)


def test_the_standard_budget_has_the_papers_pools(standard):
    assert [entry.group for entry in standard.teammates] == [name for name in METHODS for _ in range(10)]
    assert [entry.group for entry in standard.test_partners] == [name for name in METHODS for _ in range(10)]
    for entry in standard.teammates:
        given = entry.file.job.arguments
        assert len(set(given["judges"])) == 50
        assert len(set(given["partners"])) == (0 if entry.group == "marl" else 45)
        assert (given["donor"] is None) == (entry.group == "marl") and given["donor"] not in given["partners"]
        assert given["lesson"].steps == (3_000_000 if entry.group == "marl" else 1_500_000)
        assert len({file.job for file in given["partners"]}) == {"fcp": 15, "marl": 0}.get(entry.group, 45)


def test_test_partners_owe_nothing_to_training_and_all_methods_learn_alike(standard):
    trained, tested = (
        in_order(entry.file.job for entry in side) for side in (standard.teammates, standard.test_partners)
    )
    assert not set(trained) & set(tested)
    lessons = [job.arguments["lesson"] for job in trained + tested]
    assert len({lesson.seed for lesson in lessons}) == len(lessons)
    assert len({(lesson.network, lesson.ppo, lesson.guidance) for lesson in lessons}) == 1


def test_a_profile_shared_with_training_is_refused(tmp_path):
    fixed = {
        f"limits.{trait}": [1, 1] for trait in ("processing_ms", "mechanical_ms", "velocity_fraction", "angle_fraction")
    }
    with pytest.raises(TeamplayError, match="shares profile with training"):
        teamplay.run("lander", out=tmp_path, settings=fixed)


def test_all_four_methods_run_end_to_end(tmp_path):
    result = teamplay.run("lander", out=tmp_path, workers=1, settings=LANDER)
    episodes = result.episodes
    assert (pd.crosstab(episodes.method, episodes.pool) == 2 * 3).all(axis=None)
    assert episodes.seed.nunique() == 3 and not episodes.overlap.any()
    assert (episodes.constrained == (episodes.pool == "ccp")).all()
    for teammate in teamplay.load_all(tmp_path):
        assert (teammate.agent.seats, teammate.agent.fields) == ((0,), ("lander", "side_input"))
        assert teammate.provenance.met
    for partner in teamplay.load_all(tmp_path / "agents" / "test"):
        assert ("main_input" in partner.agent.fields) == (partner.provenance.method == "marl")
        assert isinstance(partner.agent, Limited) == (partner.provenance.method == "ccp")
    assert pd.read_parquet(tmp_path / "calibration.parquet").groupby("agent").seed.nunique().tolist() == [100] * 4


def test_the_paper_budget_starts_learns_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    plan = resolve("lander", "paper", {"steps.pilot": 12_000, "validation": {"every": 4000, "episodes": 20}}).experiment
    course = course_of(plan.pilot("training", 0).job.arguments["lesson"], None, (), ())

    def interrupt(share, _):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.train(course, tmp_path / "checkpoint", interrupt)
    shares = []
    result = training.train(course, tmp_path / "checkpoint", lambda share, _: shares.append(share))
    assert shares[0] > 0.3 and result.networks[0].towers[1].cell.size == 256
    assert result.curve[result.best]["validation"] > result.curve[0]["validation"] + 30
