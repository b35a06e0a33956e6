// One visit, played through the page API of either client: AGO's own from npm, or ours.

const triggers = [
  {
    id: "promo",
    when: { route: "/cart", fieldErrors: { promo: 2 } },
    intervene: { type: "static", message: "Trouble with a code?" },
  },
  {
    id: "stuck",
    when: { route: "/cart/*", routeBounces: 1, rageClicks: 1, pageState: { delivery: "express" } },
    intervene: "agent",
    goal: "Finish the order",
  },
];

export async function play(client, createAgoProactive) {
  const state = { delivery: "standard", gift: false };
  const control = (name, type) => ({
    name,
    description: name,
    schema: { type },
    get: () => state[name],
    set: (value) => void (state[name] = value),
  });
  client.registerPageStateFunction([control("delivery", "string"), control("gift", "boolean")]);
  const proactive = createAgoProactive(client, { triggers, tickMs: 20 });
  const next = (event) => new Promise((resolve) => client.once(event, resolve));
  const go = (path) => {
    history.pushState(null, "", path);
    proactive.getSignalsSnapshot();
  };

  // Ours resolves once its engine has been fetched.
  await proactive.setEngaged(false);
  go("/cart");
  let ready = next("nudge:ready");
  proactive.signalFieldError("promo");
  proactive.signalFieldError("promo");
  const first = await ready;
  proactive.shown(first);
  proactive.shown(first);
  proactive.dismiss(first);

  for (let number = 0; number < 11; number++) client.recordActivity({ name: "cart.add", summary: `Added ${number}` });
  const data = { note: "x".repeat(1200), items: Array.from({ length: 60 }, (_, index) => index) };
  client.recordActivity({ name: "cart.note", summary: "Wrote a note", data });
  await client.sendMessage("Hello");

  state.delivery = "express";
  for (const path of ["/cart/pay", "/cart", "/cart/pay"]) go(path);
  ready = next("nudge:ready");
  for (let clicks = 0; clicks < 3; clicks++) document.body.click();
  const second = await ready;
  proactive.shown(second);
  const finished = new Promise((resolve) =>
    client.on("message:complete", ({ content }) => content.includes("Wrapped") && resolve()),
  );
  await proactive.accept(second);
  await finished;
  proactive.markConverted(second);
  proactive.destroy();
  return { state, nudges: [first, second].map((nudge) => ({ ...nudge, createdAt: nudge.createdAt instanceof Date })) };
}
