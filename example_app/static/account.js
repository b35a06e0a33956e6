// Keeps every open page true to who is signed in. All tabs share one session, and a page shows the one it was drawn for.

export const { customer } = document.body.dataset;
const tabs = new BroadcastChannel("shop:customer");

// The new page's chat asks the server who is here, so this also takes the last person's chat away.
// `reload()` would send a form again if this page is the answer to one.
const drawAgain = () => location.replace(location.pathname + location.search);

tabs.postMessage(customer);
tabs.onmessage = ({ data }) => {
  if (data !== customer) drawAgain();
};

// Some browsers keep a page for Back in spite of `no-store`. It is kept blank, and drawn again on return.
addEventListener("pagehide", ({ persisted }) => {
  document.body.hidden = persisted;
});
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) drawAgain();
});
