/** The few words that are needed before anything else is fetched, or when nothing else can be. */

export const ENGLISH = {
  launcher: "Chat",
  dismiss: "Dismiss",
  loadFailed: "The chat could not load. Please try again.",
  outdated: "The chat was updated. Reload the page.",
};

/** A model made these translations. @type {Record<string, Partial<typeof ENGLISH> | undefined>} */
export const TRANSLATIONS = {
  fr: {
    launcher: "Discussion",
    dismiss: "Fermer",
    loadFailed: "Chargement impossible.",
    outdated: "Veuillez recharger la page.",
  },
  de: {
    dismiss: "Schließen",
    loadFailed: "Fehler beim Laden.",
    outdated: "Bitte die Seite neu laden.",
  },
  es: {
    dismiss: "Cerrar",
    loadFailed: "Error al cargar.",
    outdated: "Recarga la página.",
  },
  it: {
    dismiss: "Chiudi",
    loadFailed: "Errore di caricamento.",
    outdated: "Ricarica la pagina.",
  },
  pt: {
    dismiss: "Fechar",
    loadFailed: "Erro ao carregar.",
    outdated: "Recarregue a página.",
  },
};
