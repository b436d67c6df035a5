"""What the model sees of a sentence and of its turn. A feature's first letter names its group."""

from __future__ import annotations

from engrim_core.lean import TYPE_CHECKING, NamedTuple
from engrim_core.review.cues import CUES
from engrim_core.review.language import generalised, tokens, word_set

if TYPE_CHECKING:
    from collections.abc import Sequence

    from engrim_core.review.sentences import Sentence

_STEM = 6
_GRAMMAR = word_set("the a to of in for be do does can would and as on have with")


class Features(NamedTuple):
    wording: set[str]  # each counts for `scale`
    scale: float  # shrinks as the text grows, so that length alone can't add up to a find
    form: list[str]  # each counts in full


def read_words(text: str) -> list[str]:
    return [token if token.isalpha() else generalised(token) for token in tokens(text)]


def sentence_features(sentence: Sentence, words: list[str], place: int, total: int) -> Features:
    stems = [word[:_STEM] for word in words]
    cues = [CUES.get(word) or (word if word in _GRAMMAR or not word.isalpha() else "w") for word in words]
    wording = {"w" + stem for stem in stems}
    wording.update([f"b{a} {b}" for a, b in zip(["^", *stems], stems, strict=False)])
    wording.update(["c" + cue for cue in cues])
    wording.update([f"d{a} {b}" for a, b in zip(["^", *cues], [*cues, "$"], strict=True)])
    ending = "" if sentence.text[-1].isalnum() else sentence.text[-1]
    form = [
        *(
            "s",
            f"s{sentence.shape}",
            f"sasks {sentence.asks}",
            f"sends {ending}",
            f"sbold {'**' in sentence.text}",
        ),
        *(f"splace {min(place, 3)}", f"slast {place == total - 1}", f"samong {total.bit_length()}"),
        *_steps("lwords", len(words), (3, 5, 8, 12, 18, 28, 45)),
    ]
    return Features(wording, _scale(len(words)), form)


def turn_features(text: str, sentences: Sequence[list[str]]) -> Features:
    words = set().union(*sentences)
    wording = {"t" + word[:_STEM] for word in words} | {"u" + CUES[word] for word in words if word in CUES}
    form = _steps("llength", len(text), (20, 40, 80, 160, 320, 640, 1280))
    return Features(wording, _scale(sum(map(len, sentences))), form)


def _steps(name: str, value: int, steps: tuple[int, ...]) -> list[str]:
    """One feature for each step passed, which lets a linear model draw a curve."""
    return [f"{name} {step}" for step in steps if value >= step]


def _scale(words: int) -> float:
    return float(2 * (words + 4) ** -0.25)
