"""Which rows train a model and which are held out, as tables are copied, changed and saved."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeRegressor

import sapwood
from sapwood.cli import main
from sapwood.model.common.notices import HeldOutWithheld, TrainingRowsLeftOut
from sapwood.model.tables.copies import times_present
from sapwood.model.tables.dataset import TableLost
from sapwood.model.tables.row_keys import content_of, mixed
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.structure import prune

FORMAT_1 = Path(__file__).parent / "format_1"
SEEDS = pytest.mark.parametrize("seed", range(3))


def table(seed, rows=1000):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(6), columns=["driver", "n1", "n2"])
    frame["region"] = rng.choice(["north", "south", "east"], rows)
    return frame.assign(y=frame.driver + rng.normal(size=rows) > 0, id=np.arange(rows))


def coins(seed, rows=4000):
    frame = table(seed, rows)
    return (frame[["driver", "n1", "n2"]] > 0).assign(y=frame.y)


def sides(model, frame):
    dataset = model.with_attached_rows().dataset
    return [set(frame.id.iloc[rows.index]) for rows in (dataset.training, dataset.heldout)]


def verdicts(audit):
    return {finding.name: finding.verdict for finding in audit.features}


def left_out(notes):
    return sum(note.rows for note in notes if isinstance(note, TrainingRowsLeftOut))


@SEEDS
@pytest.mark.parametrize("renumbered", [False, True])
def test_copies_stay_on_one_side(seed, renumbered):
    once = table(seed)
    frame = pd.concat([once, once.sample(frac=0.3, random_state=seed)])
    given = frame.assign(id=np.arange(1300)) if renumbered else frame
    model = sapwood.fit(given, "y", "forest", trees=20, seed=seed)
    training, held = sides(model, frame)
    assert not training & held
    assert len(model.dataset.training) + len(model.dataset.heldout) == 1300
    assert len(model.dataset.heldout) == pytest.approx(325, abs=3)
    found = verdicts(model.audit())
    assert found["driver"] == "matters"
    assert not found["n1"] == found["n2"] == "matters"


@SEEDS
def test_rows_that_are_alike_by_chance_are_divided(seed):
    frame = coins(seed)
    model = sapwood.fit(frame, "y")
    assert len(model.dataset.heldout) == 1000
    assert len(frame.iloc[model.dataset.heldout.index].drop_duplicates()) == 16
    assert verdicts(model.audit())["driver"] == "matters"


@SEEDS
def test_columns_that_repeat_each_other_make_no_copies(seed):
    rng = np.random.default_rng(seed)
    products = pd.DataFrame(rng.normal(size=(200, 8))).add_prefix("x")
    sales = products.sample(4000, replace=True, random_state=seed).assign(y=rng.random(4000) < 0.3)
    dataset = sapwood.fit(sales, "y", depth=1).dataset
    assert len(dataset.heldout) == 1000
    assert times_present(dataset.training).max() == 1


@SEEDS
def test_a_table_that_mixes_copies_and_chance(seed):
    real = table(seed, 500)
    blank = table(seed + 9, 1500).assign(driver=0.0, n1=0.0, n2=0.0, id=-1)
    frame = pd.concat([real, real[:200], blank])
    model = sapwood.fit(frame.drop(columns="id"), "y")
    training, held = sides(model, frame)
    assert training & held == {-1}
    assert (frame.id.iloc[model.dataset.heldout.index] == -1).sum() == pytest.approx(375, abs=50)


def test_copies_among_held_out_rows_do_not_narrow_intervals():
    frame = table(0)
    X, y = frame[["driver", "n1"]].to_numpy(), frame.driver.to_numpy() + frame.n2.to_numpy()
    model = sapwood.load(DecisionTreeRegressor(max_depth=5, random_state=0).fit(X[:600], y[:600]))
    once = model.importance("permutation", X[600:], y[600:])
    nine = model.importance("permutation", np.tile(X[600:], (9, 1)), np.tile(y[600:], 9))
    np.testing.assert_allclose(nine.high - nine.low, once.high - once.low, rtol=0.2)


@SEEDS
@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_training_rows_are_left_out_of_a_held_out_file(seed, suffix, tmp_path):
    frame = table(seed, 800)
    frame[:600].to_csv(tmp_path / "training.csv", index=False)
    other = frame[450:].iloc[::-1, ::-1].drop(columns="id")
    path = tmp_path / f"held.{suffix}"
    if suffix == "csv":
        other.to_csv(path, index=False, sep=";", decimal=",", float_format="%.8f")
    elif suffix == "parquet":
        pl.DataFrame(other.to_dict("list")).cast({"n1": pl.Float32}).write_parquet(path)
    else:
        other.to_excel(path, index=False)
    model = sapwood.fit(tmp_path / "training.csv", "y", heldout=path)
    model.save(tmp_path / "d.sapwood")
    for each in (model, sapwood.load(tmp_path / "d.sapwood").with_attached_rows()):
        assert each.dataset.heldout.index.tolist() == list(range(200))
        assert left_out(each.audit().notes) == 150


@SEEDS
def test_chance_leaves_nothing_out_unless_an_identifier_tells(seed):
    frame = coins(seed)
    assert len(sapwood.fit(frame[:3000], "y", heldout=frame[3000:]).dataset.heldout) == 1000
    restarted = [part.assign(id=np.arange(len(part))) for part in (frame[:3000], frame[3000:])]
    assert len(sapwood.fit(restarted[0], "y", heldout=restarted[1]).dataset.heldout) == 1000
    frame["id"] = np.arange(4000)
    assert left_out(sapwood.fit(frame[:3000], "y", heldout=frame[2700:]).dataset.notes) == 300


def test_the_training_table_in_another_order_is_refused():
    frame = coins(0)
    with pytest.raises(sapwood.SapwoodError, match="Every one of these rows trained"):
        sapwood.fit(frame, "y", heldout=frame[::-1])


def test_a_fitted_model_leaves_its_own_training_rows_out_of_x():
    frame = table(0)
    model = sapwood.fit(frame, "y")
    audit = model.audit(frame[:500])
    assert audit.rows == (model.dataset.heldout.index < 500).sum() == 500 - left_out(audit.notes)


def test_an_imported_model_takes_its_training_rows_in_every_way(tmp_path, capsys):
    frame = table(0).drop(columns=["region", "id"])
    X, y = frame.drop(columns="y").to_numpy(), frame.y.to_numpy()
    fitted = RandomForestClassifier(10, random_state=0).fit(frame.drop(columns="y")[:700], y[:700])
    model = sapwood.load(fitted)
    audits = [
        model.audit(frame[100:], "y", training=frame[:700]),
        model.audit(X[100:], y[100:], training=(X[:700], y[:700])),
        model.attach(frame[:700], "y", training=True).attach(X[100:], y[100:]).audit(),
        model.attach(frame[100:], "y").attach(frame[:700], "y", training=True).audit(),
        model.attach(X[100:], y[100:]).attach(X[:700], y[:700], training=True).audit(),
    ]
    want = model.audit(frame[700:], "y").measures[1].raw
    for audit in audits:
        assert (audit.rows, left_out(audit.notes), audit.measures[1].raw) == (300, 600, want)
    model.save(tmp_path / "m.sapwood")
    frame[:700].to_csv(tmp_path / "a.csv", index=False)
    frame[100:].to_csv(tmp_path / "b.csv", index=False)
    tables = ["--training", str(tmp_path / "a.csv"), "--data", str(tmp_path / "b.csv")]
    main(["audit", str(tmp_path / "m.sapwood"), *tables, "--target", "y", "--json"])
    assert json.loads(capsys.readouterr().out)["rows"] == 300


@SEEDS
@pytest.mark.parametrize("target", ["y", "n2"])
def test_rows_keep_their_side_through_changes_and_reopening(seed, target, tmp_path):
    whole, path, document = table(seed, 900), tmp_path / "t.csv", tmp_path / "d.sapwood"
    whole[:600].to_csv(path, index=False)
    first = sapwood.fit(path, target, seed=seed)
    first.save(document)
    trained, held = sides(first, whole)
    assert len(held) == 150
    versions = (
        whole[:601],
        whole.sort_values("n1"),
        whole[300:].assign(extra=1).iloc[:, ::-1],
        pd.concat([whole, whole[:200]]),
    )
    for frame in versions:
        frame.to_csv(path, index=False)
        with pytest.raises(TableLost):
            sapwood.load(document).with_attached_rows()
        sapwood.load(document).with_changed_table(path).save(document)
        model = sapwood.load(document).with_attached_rows()
        now_trained, now_held = sides(model, frame)
        assert not now_held & trained
        assert not now_trained & held
        assert model.ensemble.trees[0].weight[0] == len(model.dataset.training)
        np.testing.assert_array_equal(model.ensemble.trees[0].threshold, first.ensemble.trees[0].threshold)
        trained |= now_trained


@pytest.mark.parametrize("target", ["y", "n2"])
def test_a_table_that_shrinks_until_leaves_are_empty_keeps_the_splits(target, tmp_path):
    frame = table(0, 600)
    first = sapwood.fit(frame, target, depth=6)
    first.with_changed_table(frame[:40]).save(tmp_path / "d.sapwood", with_rows=True)
    model = sapwood.load(tmp_path / "d.sapwood")
    assert model.ensemble.node_count == first.ensemble.node_count
    assert model.ensemble.trees[0].weight[0] == (first.dataset.training.index < 40).sum()


@SEEDS
def test_each_class_gives_its_share_and_stays_in_training(seed):
    frame = table(seed, 201).assign(y=["a"] * 160 + ["b"] * 40 + ["c"])
    model = sapwood.fit(frame, "y", seed=seed)
    assert np.bincount(model.dataset.heldout.classes, minlength=3).tolist() == [40, 10, 0]
    fewer = frame.drop(index=[row for row in model.dataset.training.index if frame.y[row] == "b"])
    assert set(model.with_changed_table(fewer).dataset.training.classes) == {0, 1, 2}


def test_row_keys_never_change():
    """The first is SplitMix64's published first output. The rest follows docs/document-format.md by hand."""
    import hashlib
    import struct

    def mix(key):
        return int(mixed(np.array([key], np.uint64))[0])

    def text(words):
        return int.from_bytes(hashlib.blake2b(words.encode(), digest_size=8).digest(), "little")

    def number(value):
        return struct.unpack("<Q", struct.pack("<d", value))[0]

    assert mix(0) == 0xE220A8397B1DCDAF
    frame = pd.DataFrame({"Size": [1.5, 2], "kind": ["Oak ", "elm"], "y": ["b", "a"]})
    rows = sapwood.fit(frame, "y", heldout=0).dataset.training
    inputs = (mix(number(1.5) ^ text("size")) + mix(text("oak") ^ text("kind"))) % 2**64
    assert content_of(rows, ["Size", "kind"]).keys[0] == mix(inputs ^ mix(number(1)))


def test_a_file_saved_again_with_the_same_cells_has_not_changed(tmp_path):
    frame = table(0, 100)
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    frame.to_csv(tmp_path / "t.csv", index=False)
    models = {name: sapwood.fit(tmp_path / name, "y") for name in ("t.xlsx", "t.csv")}
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        frame.to_excel(book, index=False)
        frame[:1].to_excel(book, sheet_name="notes")
    frame.to_csv(tmp_path / "t.csv", index=False, lineterminator="\r\n", quoting=1)
    for model in models.values():
        model.save(tmp_path / "d.sapwood")
        assert sides(sapwood.load(tmp_path / "d.sapwood"), frame) == sides(model, frame)


def assert_withheld_until_regrown(model, document):
    model.save(document, with_rows=True)
    model = sapwood.load(document).with_attached_rows()
    assert model.dataset.heldout is None
    assert isinstance(model.dataset.notes[0], HeldOutWithheld)
    with pytest.raises(sapwood.SapwoodError, match="cannot know"):
        model.audit()
    model.with_ensemble(prune(model.ensemble, Place(0, 0))).grow(Place(0, 0), 2).save(document)
    assert sapwood.load(document).audit().rows > 0


def test_a_table_whose_cells_were_rewritten_withholds_the_held_out_rows(tmp_path):
    frame = table(0)
    changed = sapwood.fit(frame, "y").with_changed_table(frame.round(2))
    assert_withheld_until_regrown(changed, tmp_path / "d.sapwood")


@pytest.mark.parametrize("name", ["classes", "numbers", "two_tables"])
def test_format_1_keeps_its_rows_and_numbers(name, tmp_path):
    """The answers are those of release 0.1."""
    want = json.loads((FORMAT_1 / "answers.json").read_text())[name]
    opened = sapwood.load(FORMAT_1 / f"{name}.sapwood")
    opened.with_attached_rows().save(tmp_path / "again.sapwood")
    for model in (opened, sapwood.load(tmp_path / "again.sapwood")):
        assert model.with_attached_rows().dataset.heldout.index.tolist() == want["held_out"]
        assert model.importance("permutation").raw == pytest.approx(want["permutation"])


def test_format_1_cannot_know_the_sides_of_a_changed_table(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "old")
    with (folder / "rows.csv").open("a") as file:
        file.write("0.5,east,1.0,yes\n")
    changed = sapwood.load(folder / "classes.sapwood").with_changed_table(folder / "rows.csv")
    assert_withheld_until_regrown(changed, tmp_path / "d.sapwood")


@SEEDS
def test_a_shared_identifier_spares_rows_that_are_alike_by_chance(seed):
    frame = table(seed, 900).round(0)
    frame["n2"] = np.random.default_rng(seed).integers(0, 40, 900)
    model = sapwood.fit(frame[:600], "y", heldout=frame[300:])
    assert frame.id.iloc[300 + model.dataset.heldout.index].tolist() == list(range(600, 900))


def test_huge_targets_can_be_divided_and_saved(tmp_path):
    frame = table(0, 100)
    sapwood.fit(frame.assign(y=frame.driver * 1e60), "y").save(tmp_path / "d.sapwood", with_rows=True)
    assert len(sapwood.load(tmp_path / "d.sapwood").with_attached_rows().dataset.heldout) == 25
