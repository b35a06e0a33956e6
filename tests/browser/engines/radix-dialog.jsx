// A page with a half-filled dialog, as Radix's own guide builds one.
import * as Dialog from "@radix-ui/react-dialog";
import { createRoot } from "react-dom/client";

const COVER = { position: "fixed", inset: 0, background: "#0006" };
const BOX = { position: "fixed", top: 100, left: 100, padding: 20, background: "#fff" };

createRoot(document.querySelector("#app")).render(
  <Dialog.Root modal={location.search !== "?modeless"}>
    <Dialog.Trigger>Edit address</Dialog.Trigger>
    <Dialog.Portal>
      <Dialog.Overlay style={COVER} />
      <Dialog.Content style={BOX} aria-describedby={undefined}>
        <Dialog.Title>Address</Dialog.Title>
        <input id="street" aria-label="Street" onBlur={({ target }) => (window.saved = target.value)} />
      </Dialog.Content>
    </Dialog.Portal>
  </Dialog.Root>,
);
