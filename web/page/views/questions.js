// One labeller's sitting: a molecule at a time, with no score in sight to sway the answer.

import { get, post, Refusal, remove } from "../lib/api.js";
import { button, div, failure, fill, h, note } from "../lib/dom.js";
import { draw } from "../lib/drawing.js";
import { count } from "../lib/show.js";

/**
 * @param {string} pool
 * @param {string} labeller
 * @param {() => void} onChange Hears that a label was stored or withdrawn.
 */
export function questions(pool, labeller, onChange) {
  const [stage, caption, progress, trouble] = [div("drawing"), div("caption"), div("stack"), div("stack")];
  /** @type {Label[]} This sitting's answers, which undo takes back from the last. */
  const given = [];
  /** @type {string | null} The molecule on the screen. */
  let current = null;
  let busy = false;

  /** @type {(label: string, key: string, action: () => Promise<void>, className: string) => HTMLButtonElement} */
  const control = (label, key, action, className) => {
    const element = button([label, h("kbd", { ariaHidden: "true" }, key)], () => step(action), className);
    element.ariaKeyShortcuts = key;
    return element;
  };
  const answers = [
    control("Yes", "Y", () => answer("yes"), "yes"),
    control("No", "N", () => answer("no"), "no"),
    control("Unsure", "U", () => answer("unsure"), ""),
  ];
  const undoButton = control("Undo", "Z", undo, "");
  const element = h(
    "section",
    { className: "question", tabIndex: -1, ariaLabel: "Question" },
    h("h2", {}, "Can you make 1 g of this compound in under 5 steps?"),
    stage,
    caption,
    div("row", answers, undoButton),
    trouble,
    progress,
  );

  /**
   * One step at a time, so that a key pressed twice cannot answer a molecule that was never seen.
   * @param {() => Promise<void>} action
   */
  async function step(action) {
    if (busy) return;
    busy = true;
    element.ariaBusy = "true";
    fill(trouble, await action().then(() => null, failure));
    const isStuck = !current && trouble.hasChildNodes();
    if (isStuck) trouble.append(button("Try again", () => step(ask)));
    for (const answer of answers) answer.disabled = !current;
    undoButton.disabled = given.length === 0;
    busy = false;
    element.ariaBusy = null;
  }

  /** @param {string} [again] A molecule to show in place of a random one. */
  async function ask(again) {
    current = null;
    fill(stage);
    fill(caption);
    /** @type {Question} */
    const question = await get(`v1/labels/pools/${pool}/next`, { labeller });
    const smiles = again ?? question.smiles;
    fill(stage, smiles ? await draw(smiles) : h("p", {}, "You have answered every molecule in this pool."));
    fill(caption, smiles ? h("code", {}, smiles) : h("a", { href: "#/models" }, "Train a model on the labels"));
    const last = given.at(-1);
    fill(
      progress,
      h("progress", { value: question.answered, max: question.molecules, ariaLabel: "Answered" }),
      note(
        `${count(question.answered)} of ${count(question.molecules)} answered`,
        last && `. Your last answer was “${last.answer}”.`,
      ),
    );
    current = smiles;
  }

  /** @param {Answer} answer */
  async function answer(answer) {
    // If this fails, the molecule stays on the screen to be answered again.
    given.push(await post("v1/labels", { labeller, smiles: current, answer }));
    onChange();
    await ask();
  }

  async function undo() {
    const last = given[given.length - 1];
    await remove(`v1/labels/${last.id}`, { labeller }).catch((error) => {
      // It is gone already, or was answered again in another window.
      if (!(error instanceof Refusal && error.status === 404)) throw error;
    });
    given.pop();
    onChange();
    await ask(last.smiles);
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const isTyping = event.target instanceof Element && event.target.closest("input, select, textarea, dialog");
    const target = [...answers, undoButton].find((control) => control.ariaKeyShortcuts === event.key.toUpperCase());
    const isShortcut = event.altKey || ((event.ctrlKey || event.metaKey) && target !== undoButton);
    if (!target || isTyping || isShortcut || event.repeat) return;
    event.preventDefault();
    target.click();
  }

  step(ask);
  return { element, press };
}
