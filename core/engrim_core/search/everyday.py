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
    abra abre abrir acha ache achei acho adiciona adicionar adicione ajuda ajudar ajude altera alteracao
    alterar altere amanha anterior apaga apagar apague aplica aplicar aplique arquivo beleza bem bloco boa
    bom caso certeza certo claro classe codigo coisa coloca colocar coloque comeca comecar comece comentario
    confere confira confirma confirme consegue conseguiu continua continuar continue conversa copia copie
    corrige corrigir corrija cria criar crie curta curto dando dar deixa deixar deixe descreva desculpa
    desfaca desfaz desfazer detalhe deu dia diferenca dificil diga direito diz dizer dois duas edita edite
    entender entendi errado erro escolha escreva escreve escrever espera espere exemplo explica explicacao
    explicar explique faca facil faco fala falar fale faz fazendo fazer fecha feche feito fez fica ficam
    ficar ficou fim forma frase funcao funciona funcionando funcionou gente gostaria gostei grande hoje hora
    ideia jeito leia limpa limpe linha lista longo maior manda mande maneira mantenha melhor menor mensagem
    metodo minuto mostra mostrar mostre muda mudanca mudar mude nome nova novo numero oi ola olha olhe ontem
    opcao otimo palavra paragrafo pare parece parte passo pensa pense pequeno perfeito pergunta plano pouco
    precisa preciso primeira primeiro problema pronto prossiga proxima proximo quer queria quero rapido
    reescreva remova remover renomeia renomeie repete repita responda responde responder resposta resultado
    resuma resumo roda rodar rode ruim sabe seguir segunda segundo sei semana siga simples substitua
    sugira tenta tentar tente terceira terceiro termina termine texto tira tire trecho tres troca
    trocar troque ultima ultimo usa usado usando usar use valeu valor variavel veja ver verifica verifique
    vez volta volte
    давай дальше добавь еще ещё исправь код напиши объясни отлично пожалуйста покажи попробуй привет
    продолжай раз сделай снова спасибо удали файл хорошо"""
_EVERYDAY = frozenset(_WORDS.split())
_ENDINGS = ("", "s", "es", "d", "ed", "ing", "ly", "r", "er", "est")
_LONGEST_SMALL_NUMBER = 2  # digits: `2` answers the agent's question, but `429` names something


def is_everyday(spelling: str) -> bool:
    if spelling.isdigit():
        return len(spelling) <= _LONGEST_SMALL_NUMBER
    roots = (spelling.removesuffix(ending) for ending in _ENDINGS if spelling.endswith(ending))
    return any(root in _EVERYDAY for root in roots) or f"{spelling.removesuffix('ing')}e" in _EVERYDAY
