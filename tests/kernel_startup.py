"""Runs first in every kernel under test, and adds two checks that nbval lacks.

Each slider is also drawn at every combination of its ends. The lesson's own version of each turn
is checked as a learner's answer would be. A failure writes to stderr, which fails the cell.
"""


def _draw_sliders_at_their_ends():
    from itertools import product

    import matplotlib.pyplot as plt

    from course_lib import plots

    real_slider = plots.slider

    def slider(draw, alt, start=None, photo=False, **choices):
        choices = {name: list(values) for name, values in choices.items()}
        real_slider(draw, alt, start, photo, **choices)
        for ends in product(*[(values[0], values[-1]) for values in choices.values()]):
            draw(**dict(zip(choices, ends)))
            plt.gcf().canvas.draw()
            plt.close()

    plots.slider = slider


def _check_turn_solutions():
    import re
    import sys
    from dataclasses import replace

    from IPython import get_ipython

    from course_lib.practice.catalog import find_exercise
    from course_lib.practice.feedback import AnswerError

    shell, answer_names = get_ipython(), {}

    def check_cell(result):
        source = result.info.raw_cell
        answer_names.update(re.findall(r'check\("(\d\d\.T\d)", my_(\w+)\)', source))
        if solution := re.match(r"# Solution to (\d\d\.T\d)", source):
            # A learner may not call the lesson's version, but this test must.
            exercise = replace(find_exercise(solution[1]), is_turn=False)
            try:
                exercise.check_answer(shell.user_ns[answer_names[solution[1]]])
            except AnswerError as error:
                print(solution[1], error.message, *error.evidence, sep="\n", file=sys.stderr)

    shell.events.register("post_run_cell", check_cell)


_draw_sliders_at_their_ends()
_check_turn_solutions()
