"""Words too common to search for, without accents. Words that mean something in code are left out."""

ENGLISH = frozenset(
    """a about above after again against all already also am an and any anything are aren as at be because
    been before being below between both but by can could couldn d did didn do does doesn doing don down
    during each either else etc ever every few for from further had hadn has hasn have haven having he her
    here hers herself him himself his how however i if in into is isn it its itself just let ll m may me
    might more most much must my myself no nor not now of off ok okay on once only onto or other our ours
    ourselves out over own please re really s same shall she should shouldn so some something such t than
    thank thanks that the their theirs them themselves then there these they this those through to too under
    until up upon us ve very was wasn we were weren what whatever when where whether which while who whom
    whose why will with within without won would wouldn yes yet you your yours yourself""".split()  # noqa: SIM905
)
PORTUGUESE = frozenset(
    """agora ainda algo algum alguma algumas alguns antes ao aos aquela aquele aqui aquilo assim cada como
    da daquela daquele das de dela delas dele deles depois dessa desse desta deste deve devem devemos disso
    e ela elas ele eles em entao entre essa essas esse esses esta estamos estao estar estas estava este
    estes estou favor foi foram isso isto ja lhe mais mas mesma mesmo meu meus minha minhas muita muitas
    muito muitos na nao nas nem nessa nesse nesta neste nos nossa nossas nosso nossos numa o obrigada
    obrigado onde ou outra outro para pela pelas pelo pelos pode podem podemos pois por porque posso pra
    quais qual quando quanto que quem sao se seja sendo sera seu seus sido sobre sua suas tambem tem temos
    tenho ter tinha toda todas tudo uma umas uns vai vamos voce voces vou""".split()  # noqa: SIM905
)
# These are also English words or names, so they are dropped only from Portuguese text.
AMBIGUOUS = frozenset("ate com dos era eu ha la num os sem ser sim sob todo todos um".split())  # noqa: SIM905
RUSSIAN = frozenset(
    """а без бы был была были было в вы где да для до его если есть же за и из или их к как когда ли мне мы
    на нас не нет но о об он она они от по при с со так то у уже что чтобы это этот я""".split()  # noqa: SIM905
)
STOP_WORDS = ENGLISH | PORTUGUESE | RUSSIAN

_ONLY_ENGLISH = ENGLISH - {"a", "as", "do", "for", "me", "no", "so"}
_VERB_ENDINGS = ("amos", "emos", "imos", "aram", "eram", "iram", "ando", "endo", "ou", "iu")
_SHORTEST_VERB = 6  # `demos` and `you` are not verbs


def is_portuguese(folded: list[str]) -> bool:
    """Told by the small words and the endings, as a query is too short for more."""
    return sum(map(_looks_portuguese, folded)) > sum(word in _ONLY_ENGLISH for word in folded)


def _looks_portuguese(word: str) -> bool:
    is_verb = len(word) >= _SHORTEST_VERB and word.endswith(_VERB_ENDINGS)
    return is_verb or word in PORTUGUESE or word in AMBIGUOUS or word.endswith(("cao", "coes"))
