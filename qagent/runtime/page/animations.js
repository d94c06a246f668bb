// @ts-check
// Ends short CSS animations as soon as they begin. Each would cost a frame in every 16 ms, and a wait.

// A longer one may be the page's timer, as the bar that closes a toast is.
const LONGEST_HURRIED_MS = 600;
const nextFrame = requestAnimationFrame.bind(window);

/** @param {Animation} animation */
function isOnlyMotion({ playState, playbackRate, effect }) {
  if (playState !== 'running' || playbackRate <= 0 || !(effect instanceof KeyframeEffect)) return false;
  const { delay, endTime } = effect.getComputedTiming();
  // A check may have to read the text before it has gone.
  const fadesText = () => Number(effect.getKeyframes().at(-1)?.opacity) === 0 && !!effect.target?.textContent?.trim();
  return !delay && typeof endTime === 'number' && endTime <= LONGEST_HURRIED_MS && !fadesText();
}

/** @param {Event} event */
function hurry(event) {
  const { target, pseudoElement } = /** @type {AnimationEvent} */ (event);
  const begun = target instanceof Element ? target.getAnimations({ subtree: !!pseudoElement }) : [];
  for (const animation of begun.filter(isOnlyMotion)) animation.finish();
  // The events of its end wait for the next frame, and Chromium draws none for an animation that has ended.
  if (begun.length) nextFrame(() => {});
}

/** These events do not leave a shadow tree. @param {Node} root */
function hurryAnimationsIn(root) {
  for (const type of ['transitionrun', 'animationstart']) root.addEventListener(type, hurry, true);
}
