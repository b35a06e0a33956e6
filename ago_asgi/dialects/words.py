"""The few sentences that a dialect itself shows to the visitor. Their translations are model-made."""

import re

from starlette.requests import Request

# Stands between text that the agent took back and the text that replaces it.
CORRECTED = {
    "en": "Corrected answer",
    "fr": "Réponse corrigée",
    "de": "Korrigierte Antwort",
    "es": "Respuesta corregida",
    "it": "Risposta corretta",
    "pt": "Resposta corrigida",
}
NO_FILES = {
    "en": "Files cannot be attached to this form.",
    "fr": "Aucun fichier ne peut être joint à ce formulaire.",
    "de": "An dieses Formular können keine Dateien angehängt werden.",
    "es": "No se pueden adjuntar archivos a este formulario.",
    "it": "Non è possibile allegare file a questo modulo.",
    "pt": "Não é possível anexar ficheiros a este formulário.",
}
_CORRECTION = re.compile("|".join(rf"\[{re.escape(words)}\]\s*" for words in CORRECTED.values()))


def language_for(request: Request) -> str:
    """The visitor's first language if these sentences exist in it, or else English."""
    language = request.headers.get("accept-language", "").strip()[:2].lower()
    return language if language in CORRECTED else "en"


def correction_in(language: str) -> str:
    # Some front ends join an answer's texts with nothing between them.
    return f"\n\n[{CORRECTED[language]}]\n\n"


def after_corrections(text: str) -> str:
    """What stands of an answer, as it comes back from a front end that keeps what was taken back."""
    return _CORRECTION.split(text)[-1]
