/** Dictation's words, in English. */

export const ENGLISH = {
  dictate: "Dictate",
  dictationFinish: "Finish dictating",
  dictationCancel: "Cancel",
  dictationListening: "Listening…",
  dictationEndsSoon: "Recording stops in {seconds} seconds.",
  dictationTranscribing: "Writing down what you said…",
  dictationAdded: "Added to your message: {text}",
  dictationCanceled: "Dictation canceled",
  dictationDenied: "The microphone is blocked. Allow it for this site in your browser, then try again.",
  dictationNoMicrophone: "No microphone could be used. Check that one is connected and free.",
  dictationBlank: "Nothing was heard. Please try again.",
  dictationTooLarge: "The recording is too large. Please try a shorter one.",
  dictationFailed: "The recording could not be turned into text.",
};
