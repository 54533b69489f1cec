// Setting a context's font is slow even when it stays the same, and most names share one.

const fonts = new WeakMap();

export function setFont(context, font) {
  if (fonts.get(context) === font) return;
  fonts.set(context, font);
  context.font = font;
}

/** For a context whose font something else may have changed. */
export const forgetFont = (context) => fonts.delete(context);
