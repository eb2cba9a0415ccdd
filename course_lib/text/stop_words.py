"""Stop word lists (lesson 04).

The lists have function words only: articles, pronouns, prepositions, conjunctions, auxiliary
verbs and a few adverbs. French words that are just as often nouns (été, or) are left out.
"""

from collections.abc import Collection

from course_lib.text.tokenizer import tokenize

_ENGLISH = """
    a an the this that these those each every either neither some any no all both another other
    others such same own few many much more most less least several enough
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his
    himself she her hers herself it its itself they them their theirs themselves one
    anybody anyone anything everybody everyone everything nobody none nothing somebody someone
    something who whom whose which what whoever whichever whatever when whenever where wherever
    why how whereby wherein hereby herein herewith thereby therein thereof thereto
    about above across after against along amid among amongst around as at before behind below
    beneath beside besides between beyond by despite down during except for from in inside into of
    off on onto out outside over per since through throughout till to toward towards under until
    unto up upon via with within without
    and but or nor so yet if unless because although though while whilst whereas whether than
    am is are was were be been being have has had having do does did doing
    can cannot could may might must ought shall should will would
    not also again almost already always else even ever hence here however just never now often
    only quite rather still then there therefore thus too very
    i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll she's she'd
    she'll it's it'll they're they've they'd they'll that's there's here's who's what's let's
    isn't aren't wasn't weren't haven't hasn't hadn't don't doesn't didn't can't couldn't mustn't
    shan't shouldn't won't wouldn't
"""

_FRENCH = """
    le la les un une des du de au aux ce cet cette ces mon ma mes ton ta tes son sa ses notre nos
    votre vos leur leurs chaque tout toute tous toutes quelque quelques plusieurs aucun aucune
    autre autres même mêmes tel telle tels telles quel quelle quels quelles
    je me moi tu te toi il elle on nous vous ils elles se soi lui eux y en ceci cela ça celui celle
    ceux celles ci chacun chacune rien quelqu'un qui que quoi dont où lequel laquelle lesquels
    lesquelles auquel auxquels auxquelles duquel
    c d j l m n s t qu jusqu lorsqu puisqu quoiqu
    à afin après avant avec chez contre dans depuis dès devant entre envers jusque malgré par parmi
    pendant pour sans selon sous sur vers
    et ou mais donc ni car si comme quand lorsque puisque quoique parce tandis comment pourquoi
    être suis es est sommes êtes sont étais était étions étiez étaient étant fus fut furent serai
    seras sera serons serez seront serais serait serions seriez seraient sois soit soyons soyez
    soient fût
    avoir ai as a avons avez ont avais avait aviez avaient ayant eu eus eut eurent aurai auras aura
    aurons aurez auront aurais aurait aurions auriez auraient aie aies ait ayons ayez aient eût
    ne pas non plus moins très trop peu assez tant aussi ainsi alors cependant déjà encore ici là
    jamais toujours puis voici voilà
"""

ENGLISH_STOP_WORDS = frozenset(_ENGLISH.split())
FRENCH_STOP_WORDS = frozenset(_FRENCH.split())
STOP_LISTS = {"english": ENGLISH_STOP_WORDS, "french": FRENCH_STOP_WORDS}

type StopWords = str | Collection[str] | None


def resolve_stop_words(stop_words: StopWords) -> frozenset[str]:
    """Resolve a `stop_words` argument to a set of tokens.

    Custom words are tokenized like the text: "The" stops the, and "c’est" stops c and est.
    A joined phrase such as "united_states" stops only itself.
    """
    if stop_words is None:
        return frozenset()
    if isinstance(stop_words, str) and stop_words in STOP_LISTS:
        return STOP_LISTS[stop_words]
    if isinstance(stop_words, str) or not isinstance(stop_words, Collection):
        raise ValueError(
            f"stop_words must be 'english', 'french', None or a list of words, not {stop_words!r}."
        )
    tokens: list[str] = []
    for word in stop_words:
        if not isinstance(word, str):
            raise ValueError(f"stop_words contains {word!r}, which is not a string. Remove it.")
        tokens += ["_".join(tokenize(word))] if "_" in word else tokenize(word)
    # The original spellings are kept too, for token lists from another tokenizer.
    return frozenset([*tokens, *stop_words])
