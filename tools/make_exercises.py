"""Generate exercises/ from solutions/, never overwriting a notebook that someone has worked in."""

import argparse
import sys
from pathlib import Path

from mlcourse.content import list_notebooks, read_notebook
from mlcourse.course_files import is_blank_exercise_file
from mlcourse.exercise_notebooks import strip_solutions
from tools.files import write_if_changed


def generate_exercises(solution_paths: list[Path]) -> list[Path]:
    """Write each solution's exercise notebook. Returns those that were kept instead."""
    kept = []
    for source in solution_paths:
        target = source.resolve().parent.parent / "exercises" / source.name
        if target.exists() and not is_blank_exercise_file(target):
            kept.append(target)
        elif write_if_changed(target, strip_solutions(read_notebook(source))):
            print(f"exercises/{target.name}: updated")
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solutions", nargs="*", type=Path, help="default: all of them")
    try:
        kept = generate_exercises(parser.parse_args().solutions or list_notebooks("solutions"))
    except (ValueError, OSError) as error:
        sys.exit(str(error))
    if kept:
        names = ", ".join(f"exercises/{path.name}" for path in kept)
        sys.exit(f"Kept, because someone has worked in them: {names}. Move them away and rerun.")


if __name__ == "__main__":
    main()
