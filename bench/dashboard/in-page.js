// Runs in the browser, before the page's own script.

/** Resolves to the milliseconds from the start of navigation to the frame after a match is drawn. */
window.drawn = (selector) =>
  new Promise((resolve) => {
    const look = () =>
      requestAnimationFrame(
        document.querySelector(selector) ? () => resolve(performance.now()) : look,
      );
    look();
  });

/** Scrolls the steps to their end, by so many pixels a frame. A blank frame has no step in its middle. */
window.scrollThrough = async (pixels) => {
  const list = document.querySelector(".long-list");
  const { left, top, width, height } = list.getBoundingClientRect();
  const frames = [];
  let [blank, before] = [0, await new Promise(requestAnimationFrame)];
  while (list.scrollTop + height < list.scrollHeight - 1) {
    list.scrollTop += pixels;
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - before);
    before = now;
    if (!document.elementFromPoint(left + width / 2, top + height / 2).closest("[data-index]"))
      blank++;
  }
  return { frames, blank, last: [...document.querySelectorAll(".step-number")].at(-1).textContent };
};
