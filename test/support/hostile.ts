/** Markup, a Markdown image, and escapes that clear the screen and retitle the window. */
export const hostile = (label) =>
  `${label}<img src=x onerror=alert(1)>![a](b)\u001b[2J\u001b]0;t\u0007`;

/** The same, as a reader must see it. */
export const shown = (label) =>
  String.raw`${label}<img src=x onerror=alert(1)>![a](b)\u001b[2J\u001b]0;t\u0007`;

export const CONTROLS = /(?![\n\t])\p{Cc}/u;
