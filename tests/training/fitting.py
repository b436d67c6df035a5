"""Fitting the weights.

A turn's label says that some sentence in it is worth keeping, so a turn scores as a soft maximum of its
sentences, and a second loss moves that maximum onto the labelled evidence.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from engrim_core.review.features import read_words, sentence_features, turn_features
from engrim_core.review.model import KINDS, TABLE_SIZE, Model, slots
from engrim_core.review.scoring import SOFTNESS
from engrim_core.review.sentences import split_sentences
from tests.training.corpus import load_examples, split_by_owner

ROLES = ("user", "assistant")
# How freely each group of features may move: cues generalise better than single words.
FREEDOM = {"w": 0.55, "b": 0.35, "c": 1.0, "d": 0.35, "s": 1.0, "l": 0.6, "t": 0.25, "u": 0.3}
ROLE_FREEDOM = 0.7
PENALTY = 6.0
AMBIGUOUS_TARGET = 0.85  # ambiguous turns resemble those to keep far more than they do the rest
WEIGHTS = {True: 2.0, None: 0.7, False: 1.0}
EXAMPLE_WEIGHT = 0.5
EVIDENCE_WEIGHT = 0.5
USER_RECALL = 0.68


def train(turns):
    """A model, with thresholds chosen on owners held out from within `turns`."""
    data = Data([*turns, *load_examples()])
    odds = np.zeros(len(data.turns))
    for owners in split_by_owner(turns, 4):
        held_out = np.array([turn.owner in owners for turn in data.turns])
        odds[held_out] = data.predict(data.fit(~held_out))[held_out]
    real = [(turn, value) for turn, value in zip(data.turns, odds, strict=True) if turn.owner]
    table = np.zeros(TABLE_SIZE)
    data.export(data.fit(np.ones(len(data.turns), bool)), table)
    _fit_kinds(data, table)
    unit = float(np.abs(table).max() / 127)
    return Model(np.round(table / unit).astype(np.int8).tobytes(), unit, choose_thresholds(real))


def choose_thresholds(scored):
    """The pair with the best F1, of those that find enough of what users say: their words matter most."""
    steps = np.arange(-3, 3, 0.05)
    found, proposed, wanted = {}, {}, {}
    for role in ROLES:
        keep, odds = np.array([(t.keep, v) for t, v in scored if t.role == role and t.keep is not None]).T
        # A soft step, so that the choice does not hang on a few turns near it.
        passed = expit((odds[None, :] - steps[:, None]) / 0.15)
        found[role], proposed[role], wanted[role] = passed @ keep, passed.sum(axis=1), keep.sum()
    f1 = np.add.outer(*found.values()) / (np.add.outer(*proposed.values()) + sum(wanted.values()))
    f1[found["user"] < USER_RECALL * wanted["user"], :] = 0
    best = np.unravel_index(f1.argmax(), f1.shape)
    return {role: round(float(steps[step]), 2) for role, step in zip(ROLES, best, strict=True)}


class Data:
    """Turns as matrices: one row for each sentence, and one for each turn."""

    def __init__(self, turns):
        self.turns, self.sentences, whole, owner_turn, evidence = [], [], [], [], []
        for turn in turns:
            if not (sentences := split_sentences(turn.text)):
                continue
            words = [read_words(sentence.text) for sentence in sentences]
            for place, sentence in enumerate(sentences):
                self.sentences.append(sentence_features(sentence, words[place], place, len(sentences)))
                owner_turn.append(len(self.turns))
                evidence.append(turn.overlaps_evidence(sentence.start, sentence.end))
            whole.append(turn_features(turn.text, words))
            self.turns.append(turn)
        self.turn_of, self.evidence = np.array(owner_turn), np.array(evidence)
        self.names, matrix = _vectorised([*self.sentences, *whole])
        is_user = np.array([turn.role == "user" for turn in self.turns])
        self.by_sentence = _crossed(matrix[: len(self.sentences)], is_user[self.turn_of])
        self.by_turn = _crossed(matrix[len(self.sentences) :], is_user)

    def predict(self, weights):
        return _soft_maximum(self.by_sentence @ weights, self.turn_of)[0] + self.by_turn @ weights

    def fit(self, chosen):
        rows = chosen[self.turn_of]
        by_sentence, by_turn, evidence = self.by_sentence[rows], self.by_turn[chosen], self.evidence[rows]
        turn_of = np.cumsum(chosen)[self.turn_of[rows]] - 1
        turns = [turn for turn, wanted in zip(self.turns, chosen, strict=True) if wanted]
        target = np.array([AMBIGUOUS_TARGET if turn.keep is None else turn.keep for turn in turns], float)
        weight = np.array([WEIGHTS[turn.keep] * (1 if turn.owner else EXAMPLE_WEIGHT) for turn in turns])
        beside_evidence = np.where(evidence | (np.bincount(turn_of, evidence) == 0)[turn_of], 0, -30.0)

        def loss(weights):
            odds = by_sentence @ weights
            best, shares = _soft_maximum(odds, turn_of)
            best_evidence, evidence_shares = _soft_maximum(odds + beside_evidence, turn_of)
            total = best + by_turn @ weights
            losses = np.logaddexp(0, total) - target * total + EVIDENCE_WEIGHT * (best - best_evidence)
            error = weight * (expit(total) - target)
            pull = error[turn_of] * shares + EVIDENCE_WEIGHT * weight[turn_of] * (shares - evidence_shares)
            gradient = by_sentence.T @ pull + by_turn.T @ error + PENALTY * weights
            return weight @ losses + PENALTY / 2 * weights @ weights, gradient

        start = np.zeros(by_sentence.shape[1])
        return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60, "maxcor": 5}).x

    def export(self, weights, table):
        shared, *by_role = weights.reshape(3, -1)
        freedom = np.array([FREEDOM[name[0]] for name in self.names])
        for role, own in zip(ROLES, by_role, strict=True):
            np.add.at(table, slots(self.names, role), (shared + ROLE_FREEDOM * own) * freedom)


def _fit_kinds(data, table):
    rows = np.flatnonzero(data.evidence)
    turns = [data.turns[data.turn_of[row]] for row in rows]
    features = [
        data.sentences[row]._replace(form=[f"s{turn.role}"]) for row, turn in zip(rows, turns, strict=True)
    ]
    names, matrix = _vectorised(features)
    fitted = LogisticRegression(C=0.5, fit_intercept=False, max_iter=300).fit(
        matrix, [turn.kind for turn in turns]
    )
    for kind in KINDS:
        weights = fitted.coef_[list(fitted.classes_).index(kind)]
        np.add.at(table, slots(names, kind), weights * [FREEDOM[name[0]] for name in names])


def _vectorised(features):
    """The names and matrix of the features that occur more than once."""
    vectoriser = DictVectorizer()
    matrix = vectoriser.fit_transform(
        dict.fromkeys(sorted(each.wording), each.scale) | dict.fromkeys(each.form, 1.0) for each in features
    )
    common = np.flatnonzero(np.bincount(matrix.indices) > 1)
    names = [vectoriser.feature_names_[column] for column in common]
    return names, sparse.csr_matrix(matrix[:, common] @ sparse.diags([FREEDOM[name[0]] for name in names]))


def _crossed(matrix, is_user):
    """Each feature has a weight that the roles share, and a smaller one for each role."""
    users = sparse.diags(is_user.astype(float)) @ matrix
    return sparse.hstack([matrix, ROLE_FREEDOM * users, ROLE_FREEDOM * (matrix - users)]).tocsr()


def _soft_maximum(odds, turn_of):
    starts = np.flatnonzero(np.diff(turn_of, prepend=-1))
    best = np.maximum.reduceat(odds, starts)
    masses = np.exp((odds - best[turn_of]) / SOFTNESS)
    totals = np.add.reduceat(masses, starts)
    return best + SOFTNESS * np.log(totals), masses / totals[turn_of]
