"""Lesson 31 on each kind of data that it accepts. nbval runs it only on the penguins."""

import csv
import mailbox
import re
from contextlib import closing
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from course_lib import datasets, plots
from course_lib.cluster import adjusted_rand_index
from course_lib.files import EncodingGuessWarning
from mlcourse.content import has_tag, read_notebook
from tools.files import ROOT

ANSWERS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
VOCABULARIES = {
    "kitchen": "flour butter oven sugar dough pastry whisk lemon cream saucepan",
    "garden": "compost tulip hedge spade seedling mulch orchard trellis weeds greenhouse",
    "sailing": "anchor mast harbour rudder tide keel compass mooring deck lighthouse",
}


@pytest.fixture
def run_lesson(monkeypatch, tmp_path):
    """Run the lesson in the workspace `tmp_path`, and return its variables and its `figures`.

    `data` is the value of MY_DATA, or a DataFrame to save as a CSV file. Keywords replace the
    other settings.
    """
    figures = []

    def record_figure(alt):
        figures.append(plt.gcf())
        plt.gcf().draw_without_rendering()
        plt.close()

    def draw_last_value(draw, alt, start, k):
        assert start["k"] in k
        draw(k[-1])
        record_figure(alt)

    def run_cells(data, **settings):
        if isinstance(data, pd.DataFrame):
            data.to_csv(tmp_path / "table.csv", index=False)
            data = "table.csv"
        variables = {"figures": figures}
        for cell in read_notebook(ROOT / "notebooks" / "31_your_own_data.ipynb").cells:
            if cell.cell_type == "code" and not has_tag(cell, "turn"):
                exec(cell.source, variables)
                if cell.source.startswith("MY_DATA = None"):
                    assert settings.keys() <= variables.keys()
                    variables.update(settings, MY_DATA=str(data))
        return variables

    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    monkeypatch.setattr(plots, "show", record_figure)
    monkeypatch.setattr(plots, "slider", draw_last_value)
    with plt.rc_context():
        yield run_cells
    plt.close("all")


def generate_table(row_count=60):
    values = np.random.default_rng(0).normal(size=(row_count, 2)).round(3)
    return pd.DataFrame(values, columns=["length", "width"])


def generate_houses():
    rng = np.random.default_rng(0)
    area, heating = rng.uniform(40, 200, 100).round(1), rng.choice(["gas", "oil"], 100)
    price = 2000 * area + 50_000 * (heating == "gas") + rng.normal(0, 10_000, 100)
    return pd.DataFrame({"heating": heating, "area": area, "price": price.round()})


def get_score(lesson, method):
    return lesson["scores"].loc[method, "overall"]


def get_conclusion(lesson):
    return lesson["figures"][-1].get_suptitle()


def assert_labels_are_readable(figure):
    labels = []
    for ax in figure.axes:
        labels += [ax.title, ax.xaxis.label]
        if not ax.get_ylabel():  # the ticks are names, not numbers
            labels += ax.get_yticklabels()
    boxes = [label.get_window_extent() for label in labels if label.get_text()]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(figure.bbox.padded(1).count_contains(box.corners()) == 4 for box in boxes)


def test_numeric_target_is_never_a_feature(run_lesson):
    table = generate_table(200).assign(quality=np.random.default_rng(1).integers(4, 8, 200))

    lesson = run_lesson(table, TARGET="quality")

    assert lesson["features"] == ["length", "width"]
    assert get_score(lesson, "the features") == pytest.approx(table["quality"].std(), rel=0.05)
    assert "the mean" in lesson["best_methods"]
    assert lesson["choose_columns"]("quality", ["quality", "width"])[1] == ["width"]


def test_without_a_target_the_lesson_asks_for_one(run_lesson, capsys):
    lesson = run_lesson(generate_houses())

    assert (lesson["target"], lesson["scores"]) == (None, None)
    assert "Set TARGET to one of ['heating', 'area', 'price']" in capsys.readouterr().out


def test_price_in_a_workbook_is_a_regression(run_lesson, tmp_path):
    houses = generate_houses().assign(sold=pd.date_range("2025-01-01", periods=100))
    houses.loc[:2, "price"] = np.nan
    houses.loc[10:25, "area"] = np.nan
    with pd.ExcelWriter(tmp_path / "houses.xlsx") as writer:
        generate_table().to_excel(writer, sheet_name="other", index=False)
        houses.to_excel(writer, sheet_name="sales", index=False)

    lesson = run_lesson("houses.xlsx", TARGET="price", READ_OPTIONS={"sheet_name": "sales"})

    assert lesson["features"] == ["heating", "area"]
    y = houses["price"].to_numpy()[3:]
    split = PredefinedSplit(lesson["assign_folds"](y))
    encoder = make_column_transformer(  # fitted to the training rows of each fold
        (OneHotEncoder(), ["heating"]),
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["area"]),
    )
    errors = cross_val_predict(make_pipeline(encoder, Ridge()), houses[3:], y, cv=split) - y
    assert get_score(lesson, "the features") == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert get_conclusion(lesson) == "Best: the features"


def test_rare_class_is_scored_by_balanced_accuracy(run_lesson):
    table = generate_table(1000)
    is_positive = np.random.default_rng(1).permutation(1000) < 30
    table["length"] += 1.35 * is_positive  # an expected AUC of 0.83

    lesson = run_lesson(table.assign(fraud=is_positive), TARGET="fraud")

    assert get_score(lesson, "most frequent class") == 0.5
    assert get_score(lesson, "the features") > 0.68
    assert "the features" in lesson["best_methods"]
    assert "most frequent class" not in lesson["best_methods"]


def test_class_of_five_rows_is_in_every_fold_and_a_smaller_one_is_omitted(run_lesson, capsys):
    grades = ["pass"] * 53 + ["fail"] * 5 + ["absent"] * 2

    lesson = run_lesson(generate_table().assign(grade=grades), TARGET="grade")

    _, y = lesson["selection"]
    assert sorted(lesson["assign_folds"](y)[y == "fail"]) == [0, 1, 2, 3, 4]
    assert "their class is too rare: 2" in capsys.readouterr().out


def test_too_rare_classes_are_named_as_the_reason(run_lesson, capsys):
    lesson = run_lesson(generate_table().assign(ill=["no"] * 57 + ["yes"] * 3), TARGET="ill")

    assert lesson["scores"] is None
    assert re.search(r"too rare.*\n.*'no': 57, 'yes': 3", capsys.readouterr().out)


def test_equal_scores_are_a_tie(run_lesson):
    table = generate_table().assign(group=["a"] * 30 + ["b"] * 30)
    table["length"] += np.arange(60) * 1000.0 + 0.5

    lesson = run_lesson(table, TARGET="group", FEATURES=["length"])

    assert get_score(lesson, "the features") == get_score(lesson, "row number")
    assert get_conclusion(lesson) == "Tie: row number, the features"


def test_survey_has_one_bar_for_each_answer_and_readable_headings(run_lesson):
    rng = np.random.default_rng(0)
    prefix = "How much do you agree with this statement about the course this year?"
    survey = pd.DataFrame({f"{prefix} [{n}]": rng.choice(ANSWERS, 80) for n in range(7)})
    survey.insert(0, f"{prefix} [other]", rng.choice(["Strongly agree", "Strongly object"], 80))
    survey[f"{prefix} [target]"] = survey[f"{prefix} [0]"]

    lesson = run_lesson(survey, TARGET=f"{prefix} [target]")

    bar_names = [
        [label.get_text() for label in ax.get_yticklabels()] for ax in lesson["figures"][0].axes
    ]
    assert sorted(bar_names[0]) == ["Strongly agree", "Strongly object"]
    assert bar_names[1] == ANSWERS
    ranks = survey[f"{prefix} [0]"].map(ANSWERS.index)
    assert lesson["X"][:, 2] == pytest.approx(((ranks - ranks.mean()) / ranks.std(ddof=0)).values)
    for index in [0, -2, -1]:  # the features, the centres and the scores
        assert_labels_are_readable(lesson["figures"][index])


@pytest.mark.parametrize("name", ["notebooks/x.csv", "/notebooks/x.csv", "x.csv"])
def test_path_is_found_from_the_workspace_root_or_the_notebook(run_lesson, tmp_path, name):
    generate_table(12).to_csv(tmp_path / "notebooks" / "x.csv", index=False)

    assert run_lesson(name)["X"].shape == (12, 2)


def test_missing_or_ambiguous_path_names_the_remedy(run_lesson, tmp_path):
    with pytest.raises(FileNotFoundError, match="Upload the file"):
        run_lesson("x.csv")
    for directory in [tmp_path, tmp_path / "notebooks"]:
        generate_table().to_csv(directory / "x.csv", index=False)
    with pytest.raises(ValueError, match="Give the full path"):
        run_lesson("x.csv")


def test_unknown_column_lists_the_columns(run_lesson):
    with pytest.raises(ValueError, match=r"no column 'Price'.*'area', 'price'"):
        run_lesson(generate_houses(), TARGET="Price")


def test_directory_of_texts_is_clustered_and_its_files_are_named(run_lesson, tmp_path):
    rng = np.random.default_rng(0)
    for subject, vocabulary in VOCABULARIES.items():
        (tmp_path / "texts" / subject).mkdir(parents=True)
        for number in range(12):
            words = rng.choice(vocabulary.split(), size=rng.integers(30, 60))
            (tmp_path / "texts" / subject / f"{number}.txt").write_text(" ".join(words))

    lesson = run_lesson(tmp_path / "texts", TARGET="directory")

    assert (lesson["features"], len(lesson["X"])) == (["text"], 36)
    assert adjusted_rand_index(lesson["rows"]["directory"], lesson["labels"]) == 1
    assert get_score(lesson, "the features") > 0.9
    file_names = lesson["examples"].index.get_level_values("row or file")
    assert all((tmp_path / "texts" / name).is_file() for name in file_names)
    assert {name.split("/")[0] for name in file_names} == set(VOCABULARIES)


def test_held_out_texts_do_not_affect_the_training_points(run_lesson):
    rng = np.random.default_rng(0)
    words = " ".join(VOCABULARIES.values()).split()
    texts = [" ".join(rng.choice(words, size=12)) for _ in range(40)]
    lesson = run_lesson(pd.DataFrame({"note": texts, "group": ["a", "b"] * 20}), TARGET="group")
    indices = np.arange(40)
    expected = lesson["encode_features"](indices, indices < 30)

    lesson["documents"][30:] = ["anchor flour " * 20] * 10
    actual = lesson["encode_features"](indices, indices < 30)

    assert actual[:30] == pytest.approx(expected[:30])
    assert actual[30:] != pytest.approx(expected[30:])


def test_practice_mailbox_has_topics_and_a_ranking(run_lesson, capsys):
    lesson = run_lesson(datasets.practice_mailbox().path, TARGET="sender")

    assert lesson["features"] == ["text"]
    assert lesson["data_score"] > lesson["shuffled_score"] + 0.05
    # The cleaned text says little about its sender, but it must predict its own cluster.
    assert get_score(lesson, "the features") == pytest.approx(0.2, abs=0.1)
    indices, labels = np.arange(len(lesson["X"])), lesson["labels"]
    is_train = indices % 5 > 0
    points = lesson["encode_features"](indices, is_train)
    predictions = lesson["predict_with_model"](
        points[is_train], labels[is_train], points[~is_train]
    )
    assert np.mean(predictions == labels[~is_train]) > 0.85
    assert "marian.okoro@tarnwick.example" in capsys.readouterr().out


def test_mail_in_kaggles_csv_layout_is_read_as_mail(run_lesson, tmp_path):
    path = tmp_path / "emails.csv"
    with (
        closing(mailbox.mbox(datasets.practice_mailbox().path)) as box,
        path.open("w", encoding="latin-1", newline="") as file,
    ):
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(["file", "message"])
        writer.writerows([f"inbox/{n}.", box.get_bytes(n).decode("latin-1")] for n in range(150))

    lesson = run_lesson(path)

    assert lesson["messages"].attrs["kind"] == "mail"
    assert lesson["features"] == ["text"]
    assert len(lesson["edges"]) > 100


def test_regional_csv_format_gives_two_clusters(run_lesson, tmp_path):
    """Semicolons, decimal commas, Windows' encoding, gaps, and dollars that look like a formula."""
    rng = np.random.default_rng(0)
    lines = ["n° client;région;coût $_$;durée;pays;remarque"]
    for number in range(60):
        region, centre = [("Isère", 10), ("Rhône", 30)][rng.integers(2)]
        cost, length = (f"{value:.2f}".replace(".", ",") for value in rng.normal(centre, 1, 2))
        lines.append(f"{1001 + number};{region};{cost};{length if number else ''};France;")
    lines.append("1061;Isère;;;France;")
    path = tmp_path / "Export été.CSV"
    path.write_bytes("\r\n".join(lines).encode("cp1252"))

    with pytest.warns(EncodingGuessWarning):
        lesson = run_lesson(path, TARGET="région")

    assert lesson["roles"] == {
        "n° client": "identifier",
        "région": "category",
        "coût $_$": "number",
        "durée": "number",
        "pays": "unused",
        "remarque": "unused",
    }
    assert lesson["X"].shape == (60, 2)
    assert adjusted_rand_index(lesson["rows"]["région"], lesson["labels"]) > 0.9
    assert get_score(lesson, "the features") > 0.9 > get_score(lesson, "row number")
