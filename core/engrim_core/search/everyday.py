"""Words of everyday requests, without accents. They say what to do, not what it is about."""

from __future__ import annotations

_WORDS = """able actual actually add ahead almost along always another answer anyway around ask away back
    bad begin best better big bit block bottom brief call came carry case change check class clean clear
    close code come comment confirm continue copy correct could couple create current day describe detail
    difference different done double draft easy edit end enough error even everything exact example
    explain explanation far feel file find fine finish first fix follow found full function further
    general get give go going good got great guess half hand happen hard hello help helper hey hi hmm idea
    inside instead issue item keep kind know last later leave left less let like line list little long
    look loop lot made make many maybe mean meant mention message method mind minute miss mistake moment
    morning move name need never new next nice note nothing notice number often old one open option part
    paragraph paste people pick place plain plan please point possible prefer pretty previous probably
    problem put question quick rather read ready reason remove rename repeat replace reply rest result
    return rewrite right run said say second see seem sentence set short show side simple small someone
    soon sorry sort sound start step still stop stuff suggest summarise summarize summary sure take talk
    tell text thing think third thought three tidy time today together told tomorrow top try turn two typo
    understand undo update use useful value variable wait want way week well went word work write written
    wrong wrote year yesterday
    acho adicione ajuda ajude altere alteracao apague arquivo bem boa bom certo codigo coisa coloque
    comentario continuar continue corrija crie curta curto deixe dia diferenca diga diz entendi erro
    escreva exemplo explique faca faz fazer fica ficou forma frase funcao hoje jeito linha lista maneira
    melhor mostre mude nome nova novo oi ola parte passo pergunta pouco precisa preciso problema proximo
    quero resposta resuma seguir simples texto tire trecho troque ultima ultimo usar use valeu variavel
    veja vez"""
_EVERYDAY = frozenset(_WORDS.split())
_ENDINGS = ("", "s", "es", "d", "ed", "ing", "ly", "r", "er", "est")


def is_everyday(spelling: str) -> bool:
    roots = (spelling.removesuffix(ending) for ending in _ENDINGS if spelling.endswith(ending))
    return any(root in _EVERYDAY for root in roots) or f"{spelling.removesuffix('ing')}e" in _EVERYDAY
