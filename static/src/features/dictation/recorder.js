/** Records the microphone into a file that AGO can transcribe. */

/** In order of preference. AGO goes by the file's extension, which is the subtype. */
const TYPES = ["audio/webm;codecs=opus", "audio/mp4", "audio/ogg;codecs=opus"];

/** The type that this browser would record in. There is none on plain HTTP, which gets no microphone. */
export function recordingType() {
  if (!navigator.mediaDevices || !window.MediaRecorder) return undefined;
  return TYPES.find((type) => MediaRecorder.isTypeSupported(type));
}

/**
 * Ask for the microphone and start recording. The microphone is freed when the recording ends, however it does.
 * @param {AbortSignal} signal Ends the recording, even while the browser is still asking for permission.
 * @returns {Promise<{ finish(): void, file: Promise<File> }>} `file` also comes if the microphone is unplugged.
 */
export async function record(signal) {
  const mimeType = String(recordingType());
  const microphone = await navigator.mediaDevices.getUserMedia({ audio: true });
  const release = () => microphone.getTracks().forEach((track) => track.stop());
  try {
    signal.throwIfAborted();
    const recorder = new MediaRecorder(microphone, { mimeType });
    const finish = () => {
      recorder.stop();
      release();
    };
    /** @type {Blob[]} */
    const pieces = [];
    recorder.ondataavailable = ({ data }) => pieces.push(data);
    const file = new Promise((resolve) => {
      recorder.onstop = () => {
        release();
        const [type] = mimeType.split(";");
        resolve(new File(pieces, `recording.${type.split("/")[1]}`, { type }));
      };
    });
    recorder.start();
    signal.addEventListener("abort", finish);
    return { finish, file };
  } catch (error) {
    release();
    throw error;
  }
}
