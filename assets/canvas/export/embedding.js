// What a file takes along from the app's own server, so that it needs nothing once it is saved.

export async function fetched(address, request) {
  const response = await fetch(address, request);
  if (response.ok) return response;
  throw new Error(response.status === 413 ? "The drawing is too large." : "Reload the page.");
}

/** Has the server turn a body into a file, or into a piece of one. */
export async function converted(route, body, signal) {
  const address = new URL(`../../../hopscope-export/${route}`, import.meta.url);
  return (await fetched(address, { method: "POST", body, signal })).blob();
}

export function dataAddress(blob) {
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  return new Promise((done) => (reader.onload = () => done(reader.result)));
}

/** A style rule that holds the page's upright typeface; nothing if that is one of the system's. */
export async function embeddedFont({ font }) {
  const bare = (family) => family.replace(/["']/g, "").trim();
  const family = bare(font.split(",")[0]);
  const face = [...document.styleSheets]
    .filter(({ href }) => !href || href.startsWith(location.origin))
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => rule instanceof CSSFontFaceRule)
    .find(({ style }) => bare(style.fontFamily) === family && style.fontStyle !== "italic");
  const [, source] = face?.style.getPropertyValue("src").match(/url\("(.*?)"\)/) ?? [];
  if (!source) return "";
  const file = await fetched(new URL(source, face.parentStyleSheet.href ?? location.href));
  const address = await dataAddress(await file.blob());
  return `@font-face{font-family:"${family}";font-weight:100 900;src:url(${address})}`;
}
