"""Pretrained language models, run in NumPy (lessons 43 and 44)."""

lazy from course_lib.language.encoder import embed_texts
lazy from course_lib.language.loading import PretrainedModel, load_model
lazy from course_lib.language.model_files import model_is_available

__all__ = ["PretrainedModel", "embed_texts", "load_model", "model_is_available"]
