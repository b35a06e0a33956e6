import { translator } from "../strings.js";

export const ENGLISH = {
  attached: "{name} is attached.",
  removeFile: "Remove {name}",
  fileTooLarge: "{name} does not fit: one message can carry {limit} of files.",
  notAFile: "{name} cannot be read. A folder cannot be attached.",
  tooManyFiles: "One message can carry {limit} files.",
};
export const t = translator(ENGLISH);
