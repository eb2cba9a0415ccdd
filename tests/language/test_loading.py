"""Reading a model from a named directory. integration/test_model_download.py has the download."""

import numpy as np
import pytest

from course_lib.language import load_model, model_is_available

FILES = ["config.json", "tokenizer.json", "model.safetensors"]


def test_matrices_are_transposed_and_tables_are_not(model_directory, stored_weights, capsys):
    weights = load_model("minilm", model_directory).weights
    matrix, table = "encoder.layer.1.output.dense.weight", "embeddings.word_embeddings.weight"
    assert np.array_equal(weights[matrix], stored_weights[matrix].T.astype(float))
    assert np.array_equal(weights[table], stored_weights[table].astype(float))
    assert {array.dtype.name for array in weights.values()} == {"float32"}
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("is_parent", [False, True])
def test_the_variable_names_the_directory_or_its_parent(model_directory, monkeypatch, is_parent):
    directory = model_directory.parent if is_parent else model_directory
    monkeypatch.setenv("MLCOURSE_MODELS", str(directory))
    assert model_is_available("minilm")
    assert load_model("minilm").tokenizer.encode("Moons").ids == [1, 3, 7, 2]


def test_the_argument_overrides_the_variable(model_directory, monkeypatch):
    monkeypatch.setenv("MLCOURSE_MODELS", str(model_directory / "absent"))
    assert not model_is_available("minilm")
    assert load_model("minilm", str(model_directory)).config["hidden_size"] == 12


@pytest.mark.parametrize("file", FILES)
def test_a_missing_file_is_named_and_not_downloaded(model_directory, file):
    (model_directory / file).unlink()
    assert not model_is_available("minilm", model_directory)
    with pytest.raises(ValueError, match=r"does not exist\. Save .* from https") as error:
        load_model("minilm", model_directory)
    assert str(model_directory / file) in str(error.value)


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-9], lambda data: data[:-1] + b"?", lambda data: b"", lambda _: b"<html>"],
    ids=["truncated", "one byte", "empty", "web page"],
)
def test_a_damaged_file_is_refused_and_kept(model_directory, file, damage):
    path = model_directory / file
    path.write_bytes(data := damage(path.read_bytes()))
    with pytest.raises(ValueError, match=rf"{file} is damaged.* Save "):
        load_model("minilm", model_directory)
    assert path.read_bytes() == data


def test_the_other_model_is_refused(model_directory):
    with pytest.raises(ValueError, match="is not the file of HuggingFaceTB/SmolLM2"):
        load_model("smollm2", model_directory)


def test_windows_line_endings_are_accepted(model_directory):
    path = model_directory / "config.json"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_model("minilm", model_directory).config["num_hidden_layers"] == 2


def test_an_unknown_name_lists_the_models():
    with pytest.raises(ValueError, match="'minilm' or 'smollm2', not 'gpt2'"):
        load_model("gpt2")
