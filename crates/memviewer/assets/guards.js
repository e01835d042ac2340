// Keeps one gesture from acting twice, and Esc from dropping typed text.

const CONTROLS = "a, button, summary";

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

let beganOnControl = false;

// The second click may land on something that the first has brought there. It would press that, or take the focus.
for (const name of /** @type {const} */ (["mousedown", "click"])) {
  addEventListener(
    name,
    (event) => {
      const isOnControl = event.target instanceof Element && event.target.closest(CONTROLS) !== null;
      if (event.detail <= 1) beganOnControl = isOnControl;
      else if (isOnControl || beganOnControl) swallow(event);
    },
    { capture: true },
  );
}

addEventListener(
  "keydown",
  (event) => {
    if (!(event.target instanceof Element)) return;
    const isHeldEnter = event.repeat && event.key === "Enter" && event.target.matches(CONTROLS);
    // The browser would empty the field.
    const isClearing = event.key === "Escape" && !event.isComposing && event.target.matches("input[type=search]");
    if (isHeldEnter || isClearing) swallow(event);
  },
  { capture: true },
);
