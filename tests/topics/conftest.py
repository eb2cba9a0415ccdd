import re

import numpy as np
import pytest

from course_lib.language import model_is_available

SUBJECTS = {
    "baking": "flour yeast oven dough knead crust loaf butter sugar whisk pastry sourdough",
    "sailing": "mast keel rudder harbour tide anchor hull spinnaker mooring helm jib regatta",
    "astronomy": "comet orbit telescope nebula eclipse planet galaxy lens crater quasar moon star",
    "gardening": "compost seedling prune mulch trowel hedge bulb weed soil greenhouse rake lawn",
    "chess": "bishop rook gambit pawn checkmate castle knight endgame queen opening board draw",
}
SHARED = "the of and people year small often place long different found used early part world"
HEADLINES = """
    Striker scores twice in cup final | Tennis champion wins after five sets
    Sprinter breaks world record | Coach resigns after heavy defeat
    Cyclist takes last stage of tour | Boxer keeps heavyweight title

    Blizzard closes mountain roads | Heavy rain floods coastal villages
    Heatwave to last all week | Hurricane nears coastal towns
    Thick fog expected overnight | Gales and hail forecast for Sunday

    Shares fall as investors sell | Central bank raises interest rates
    Inflation hits record level | Dollar weakens against the yen
    Bond yields climb again | Lender reports lower quarterly profit
"""


@pytest.fixture
def headlines():
    """Return invented headlines that share almost no words, six on each of three subjects."""
    if not model_is_available("minilm"):
        pytest.skip("needs the model minilm: run python -m course_lib.language")
    return re.split(r"\s*[|\n]\s*", HEADLINES.strip())


@pytest.fixture(scope="session")
def articles():
    """Return twelve generated texts on each of five subjects, by name. Most words are shared."""
    rng = np.random.default_rng(0)
    all_words = " ".join(SUBJECTS.values()).split()
    return {
        f"{subject}-{n}.txt": " ".join(
            rng.permutation(
                [
                    *rng.choice(words.split(), 14),
                    *rng.choice(SHARED.split(), 40),
                    *rng.choice(all_words, 5),
                ]
            )
        )
        for subject, words in SUBJECTS.items()
        for n in range(12)
    }
