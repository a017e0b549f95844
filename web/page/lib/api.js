// Calls to the service. The key travels only in a header, so everything is fetched from here:
// no link, image or event source points into /v1. Paths are relative, for a proxy's prefix.

import { check, field, form, h, modal, note, submit } from "./dom.js";

const KEY = "synthscore.key";
const OVERLOAD_RETRIES = 3;

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {Partial<Diagnostic>} problem
   */
  constructor(status, { code, detail }) {
    super(detail ?? `The service answered ${status}.`);
    this.code = code;
    this.status = status;
  }
}

const storedKey = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

/** @type {Promise<void> | undefined} Shared by all the requests that wait for a key. */
let asking;

/** @param {string} reason */
function askForKey(reason) {
  asking ??= new Promise((resolve) => {
    const key = h("input", { type: "password", required: true, autocomplete: "off" });
    const remember = h("input", { type: "checkbox" });
    const accept = () => {
      for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
      (remember.checked ? localStorage : sessionStorage).setItem(KEY, key.value.trim());
      dialog.close();
    };
    const controls = [field("API key", key), check("Remember it on this computer", remember)];
    const dialog = modal("Sign in", form(accept, note(reason), controls, submit("Continue")));
    dialog.addEventListener("close", () => {
      asking = undefined;
      resolve();
    });
  });
  return asking;
}

export async function signIn() {
  const { needs_key } = await get("web/access.json");
  while (needs_key && !storedKey()) {
    await askForKey("This service needs a key. Whoever runs it can give you one.");
  }
}

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} [request]
 */
export async function send(path, query, request) {
  const url = new URL(path.replace(/^\//, ""), location.href);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null) url.searchParams.set(name, String(value));
  }
  for (let overloads = 0; ; ) {
    const key = storedKey();
    const headers = new Headers();
    // A header is bytes, and the service reads them as UTF-8.
    if (key) headers.set("Authorization", String.fromCharCode(...new TextEncoder().encode(`Bearer ${key}`)));
    const response = await fetch(url, { ...request, headers }).catch((error) => {
      throw request?.signal?.aborted ? error : new Error("The service does not answer. Is it running?");
    });
    if (response.ok) return response;
    const problem = await response.json().catch(() => ({}));
    if (response.status === 401) {
      if (key === storedKey()) await askForKey("The service did not accept that key.");
    } else if (problem.code === "overloaded" && overloads++ < OVERLOAD_RETRIES) {
      await pause(1000 * Number(response.headers.get("Retry-After")));
    } else {
      throw new Refusal(response.status, problem);
    }
  }
}

/**
 * @param {string} path
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 */
export const get = async (path, query = {}, signal) => (await send(path, query, { signal })).json();

/**
 * @param {string} path
 * @param {object} body
 * @param {AbortSignal} [signal]
 */
export const post = async (path, body, signal) =>
  (await send(path, {}, { method: "POST", body: JSON.stringify(body), signal })).json();

/**
 * @param {string} path
 * @param {Query} [query]
 */
export const remove = (path, query = {}) => send(path, query, { method: "DELETE" });

/**
 * @param {string} path
 * @param {File[]} files
 * @param {object} options
 */
export async function upload(path, files, options) {
  const body = new FormData();
  body.append("options", JSON.stringify(options));
  for (const file of files) body.append("file", file);
  return (await send(path, {}, { method: "POST", body })).json();
}

/**
 * Saves an answer as a file.
 * @param {string} path
 * @param {string} format
 * @param {string} name Without the extension.
 * @param {Query} query
 */
export async function download(path, format, name, query) {
  const href = URL.createObjectURL(await (await send(path, { ...query, format })).blob());
  h("a", { href, download: `${name}.${format}` }).click();
  // The browser reads the blob after the click returns.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
