// The page about the studio: downloads, chosen and dropped files, the address, and a last word if the studio fails.

import init, { start } from "./impel.js";

// One byte past the limit on a scene is enough for the studio to refuse it by name.
const LARGEST_FILE = (16 << 20) + 1;

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const notice = /** @type {HTMLElement} */ (document.querySelector("main"));
const words = /** @type {HTMLElement} */ (document.querySelector("main p"));
const rescue = /** @type {HTMLTextAreaElement} */ (document.querySelector("main textarea"));
const chooser = /** @type {HTMLInputElement} */ (document.querySelector("input[type=file]"));

/** @type {string | undefined} */
let unsaved;

const page = {
  address: () => location.href,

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
  const inbox = await start(canvas, page);

  /** @type {(file: File | undefined) => Promise<void>} */
  const open = async (file) => {
    if (file) inbox.file(file.name, new Uint8Array(await file.slice(0, LARGEST_FILE).arrayBuffer()));
    chooser.value = "";
  };
  chooser.addEventListener("change", () => open(chooser.files?.[0]));
  addEventListener("drop", (event) => open(event.dataTransfer?.files[0]), { capture: true });
  addEventListener("hashchange", () => inbox.link(location.href));
  notice.hidden = true;
  canvas.focus();
} catch (error) {
  fail(`Impel cannot start. It needs a browser with WebAssembly SIMD and WebGL. (${error})`);
}
