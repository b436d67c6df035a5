"""A tiny but real model2vec model, built offline. Words on one line of TOPICS mean nearly the same."""

import string

import numpy as np

TOPICS = """
database postgresql postgres sql mongodb mongo sqlite storage stored persisted persistence banco
orders order purchases purchase checkout sales pedidos
deploy deploys deployment release releases ship shipping rollout
dog dogs puppy puppies hound canine
invoice invoices billing bills payment payments refunds
login authentication signin password credentials
cache caching redis memcached
test tests testing pytest specs
migration migrations schema migrate
friday fridays weekend weekends
logo icon branding emblem
blue colour color green
transactions atomic atomicity consistency
error errors crash failure exception
fast quick speed latency slow
"""
FILLER = "the a an to of in on for and or is are we use uses used it with not never always where what how do"
DIMENSIONS = 96


def build_model(folder, seed=0, **options):
    """Save it in `folder`. Another seed gives another vector space; `options` go to `StaticModel`."""
    from model2vec import StaticModel
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    random = np.random.default_rng(seed)
    letters = string.ascii_lowercase + string.digits
    faint = ["[PAD]", "[UNK]", *letters, *(f"##{letter}" for letter in letters), *string.punctuation]
    faint += [*FILLER.split(), "##ing", "##ed", "##tion", "数", "据", "к", "##э", "##ш"]
    vectors = {token: 0.03 * random.normal(size=DIMENSIONS) for token in faint}
    for line in TOPICS.strip().splitlines():
        topic = random.normal(size=DIMENSIONS)
        vectors |= {word: topic + 0.4 * random.normal(size=DIMENSIONS) for word in line.split()}
    tokenizer = Tokenizer(
        models.WordPiece({token: at for at, token in enumerate(vectors)}, unk_token="[UNK]")
    )
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.add_special_tokens(["[PAD]", "[UNK]"])
    rows = np.array(list(vectors.values()), dtype=options.pop("dtype", np.float32))
    StaticModel(rows, tokenizer, normalize=True, **options).save_pretrained(str(folder))
    return folder
