// A choice is one key, pressed on its own, once its question has been in view.
// The tab may take the focus while the person types somewhere else.

/** How long a question must have stood, and the keyboard have rested, in ms. */
export const SETTLE = 450;
/** How long no other key may follow, in ms. */
const FOLLOW = 150;

let lastStir = performance.now();
let pending = 0;

/** Drops a key that was about to choose, and starts the rest afresh. */
export function stir() {
  clearTimeout(pending);
  lastStir = performance.now();
}

/** @param {(key: string) => void} onKey */
export function onLoneKey(onKey) {
  addEventListener("focus", stir);
  addEventListener("keydown", (event) => {
    if (["Shift", "CapsLock", "Tab"].includes(event.key) || /^(Arrow|Page)/.test(event.key)) return;
    const hadRested = event.timeStamp - lastStir >= SETTLE;
    stir();
    const isTyping = event.isComposing || event.target instanceof HTMLTextAreaElement;
    if (hadRested && !isTyping && !event.repeat && !event.ctrlKey && !event.metaKey && !event.altKey) {
      // NFKC also takes the full-width forms that CJK input methods send.
      pending = setTimeout(onKey, FOLLOW, event.key.normalize("NFKC").toLowerCase());
    }
  });
}
