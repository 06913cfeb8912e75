// The page about the studio: downloads, chosen and dropped files, the address and its drafts, the clipboard, and a last
// word if the studio fails.

import init, { start } from "./impel.js";

// One byte past the limit on a scene is enough for the studio to refuse it by name.
const LARGEST_FILE = (16 << 20) + 1;
// Milliseconds between two changes of the address. Browsers refuse a page that makes many in a short time.
const ADDRESS_DELAY = 400;

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const notice = /** @type {HTMLElement} */ (document.querySelector("main"));
const words = /** @type {HTMLElement} */ (document.querySelector("main p"));
const rescue = /** @type {HTMLTextAreaElement} */ (document.querySelector("main textarea"));
const chooser = /** @type {HTMLInputElement} */ (document.querySelector("input[type=file]"));

/** @type {string | undefined} */
let unsaved;
/** @type {import("./impel.js").Inbox | undefined} */
let inbox;
/**
 * The address that the present entry of the history is about to get.
 * @type {{ address: string, timer: ReturnType<typeof setTimeout> } | undefined}
 */
let pending;

/** @type {() => void} */
function forgetPending() {
  clearTimeout(pending?.timer);
  pending = undefined;
}

/** @type {() => void} */
function writeAddress() {
  if (pending) history.replaceState(history.state, "", pending.address);
  forgetPending();
}

// Each entry of the history has a key, under which this tab's storage keeps its draft. A browser may refuse that storage,
// or have no room left in it. The address then still holds the last version that ran.
/** @type {(draft: string) => void} */
function keepDraft(draft) {
  if (!history.state?.key) history.replaceState({ key: `impel ${Date.now()} ${Math.random()}` }, "");
  try {
    sessionStorage.removeItem(history.state.key);
    sessionStorage.setItem(history.state.key, draft);
  } catch (error) {
    console.warn("The draft is not kept.", error);
  }
}

const page = {
  address: () => location.href,

  /** @type {() => string | undefined} */
  draft() {
    try {
      return (history.state?.key && sessionStorage.getItem(history.state.key)) ?? undefined;
    } catch {
      return undefined;
    }
  },

  /** @type {(isNew: boolean, fragment: string | undefined, draft: string | undefined) => void} */
  locate(isNew, fragment, draft) {
    const address = location.pathname + location.search + (fragment ?? "");
    if (isNew) {
      writeAddress();
      history.pushState(null, "", address);
    } else if (fragment !== undefined) {
      pending = { address, timer: pending?.timer ?? setTimeout(writeAddress, ADDRESS_DELAY) };
    }
    if (draft !== undefined) keepDraft(draft);
  },

  // Without HTTPS there is no `navigator.clipboard`.
  /** @type {(text: string) => Promise<void>} */
  async copy(text) {
    try {
      await navigator.clipboard.writeText(text);
      inbox?.copied(true);
    } catch {
      writeAddress();
      inbox?.copied(false);
    }
  },

  /** @type {(name: string, bytes: Uint8Array) => void} */
  download(name, bytes) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([bytes.slice()], { type: "application/octet-stream" }));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  },

  browse: () => chooser.click(),

  /** @type {(title: string, text: string | undefined) => void} */
  announce(title, text) {
    document.title = title;
    unsaved = text;
  },

  wantsReports: () => new URLSearchParams(location.search).has("report"),

  /** @type {(report: string) => void} */
  report(report) {
    Object.assign(window, { impelReport: report });
  },
};

/** @type {(message: string) => void} */
function fail(message) {
  words.textContent = unsaved === undefined ? message : `${message} Copy your unsaved text first:`;
  rescue.value = unsaved ?? "";
  rescue.hidden = unsaved === undefined;
  notice.hidden = false;
}

// Where Chromium imitates a phone, the canvas's size in device pixels ignores the phone's pixel ratio, and everything would
// come out too large. Without that property, eframe works the size out from the ratio.
/** @type {() => Promise<void>} */
const distrustImitatedPixels = () =>
  new Promise((done) => {
    const observer = new ResizeObserver(([entry]) => {
      const pixels = entry.devicePixelContentBoxSize?.[0].inlineSize;
      if (Math.abs(pixels - entry.contentRect.width * devicePixelRatio) > 2) {
        Reflect.deleteProperty(ResizeObserverEntry.prototype, "devicePixelContentBoxSize");
      }
      observer.disconnect();
      done();
    });
    observer.observe(canvas);
  });

addEventListener("beforeunload", (event) => {
  if (unsaved !== undefined) event.preventDefault();
});

addEventListener("error", (event) => {
  if (event.error instanceof WebAssembly.RuntimeError) {
    fail("Impel has stopped. The scene may be too large for a browser. Reload the page to go on.");
  }
});

try {
  await Promise.all([init(), distrustImitatedPixels()]);
  inbox = await start(canvas, page);

  /** @type {(file: File | undefined) => Promise<void>} */
  const open = async (file) => {
    if (file) inbox?.file(file.name, new Uint8Array(await file.slice(0, LARGEST_FILE).arrayBuffer()));
    chooser.value = "";
  };
  chooser.addEventListener("change", () => open(chooser.files?.[0]));
  addEventListener("drop", (event) => open(event.dataTransfer?.files[0]), { capture: true });
  addEventListener("popstate", () => {
    forgetPending();
    inbox?.visit(location.href, page.draft());
  });
  notice.hidden = true;
  canvas.focus();
} catch (error) {
  fail(`Impel cannot start. It needs a browser with WebAssembly SIMD and WebGL. (${error})`);
}
