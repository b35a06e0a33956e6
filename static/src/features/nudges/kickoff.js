/** What a visitor says by accepting a nudge that has no `kickoff`. A model made the translations. */

/** @type {Record<string, string | undefined>} */
const YES = {
  en: "Yes, I would like some help.",
  fr: "Oui, je veux bien de l’aide.",
  de: "Ja, ich hätte gern Hilfe.",
  es: "Sí, me gustaría recibir ayuda.",
  it: "Sì, vorrei un aiuto.",
  pt: "Sim, quero ajuda.",
};

/** @param {Partial<import("../../loader/types.js").Options>} options A page without the widget has none. */
export function defaultKickoff({ strings, language = document.documentElement.lang }) {
  return strings?.nudgeAccepted || (YES[language.split("-")[0].toLowerCase()] ?? String(YES.en));
}
