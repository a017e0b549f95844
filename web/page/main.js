// Starts the page, and shows the view that the address names.

import { signIn } from "./lib/api.js";
import { h, Outlet } from "./lib/dom.js";
import { refreshModels } from "./lib/models.js";
import { cagesView } from "./views/cages.js";
import { compositionsView } from "./views/compositions.js";
import { jobsView } from "./views/jobs.js";
import { labellingView } from "./views/labelling.js";
import { modelsView } from "./views/models.js";
import { moleculesView } from "./views/molecules.js";
import { recipesView } from "./views/recipes.js";
import { screeningView } from "./views/screening.js";

const page = new Outlet();
document.querySelector("main")?.replaceChildren(page.element);

page.load(async () => {
  await signIn();
  await refreshModels();
  // Views are built once, so what was typed into one is still there on coming back.
  /** @type {Map<string, View>} */
  const views = new Map([
    ["compositions", compositionsView()],
    ["recipes", recipesView()],
    ["molecules", moleculesView()],
    ["screening", screeningView()],
    ["cages", cagesView()],
    ["labelling", labellingView()],
    ["models", modelsView()],
    ["jobs", jobsView()],
  ]);
  const stage = h("div");
  let visit = new AbortController();

  function route() {
    const [, asked = "", argument = ""] = location.hash.split("/");
    const name = views.has(asked) ? asked : "compositions";
    const view = /** @type {View} */ (views.get(name));
    for (const link of document.querySelectorAll("nav a")) {
      const current = link.getAttribute("href") === `#/${name}`;
      link.ariaCurrent = current ? "page" : null;
    }
    document.title = `${view.title} · synthscore`;
    visit.abort();
    visit = new AbortController();
    stage.replaceChildren(view.element);
    scrollTo(0, 0);
    view.enter?.(visit.signal, argument);
  }

  addEventListener("hashchange", route);
  route();
  return stage;
});

// A file that misses its target would otherwise replace the page.
for (const type of /** @type {const} */ (["dragover", "drop"])) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}
