// @ts-check
// Compares two screenshots. A browser already decodes them, so QAgent and the specs need no library of their own for it.

/** @param {string} png in base64 */
async function pixelsOf(png) {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (char) => char.charCodeAt(0))]));
  const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(image.width, image.height).getContext('2d'));
  canvas.drawImage(image, 0, 0);
  return canvas.getImageData(0, 0, image.width, image.height);
}

/**
 * Null if they are alike, and else what differs, in words and as a picture in base64.
 * @param {[string, string, number]} given the baseline, what was seen, and the percentage of pixels that may differ
 */
async function comparePictures([baseline, current, tolerance]) {
  const [expected, seen] = await Promise.all([baseline, current].map(pixelsOf));
  const { width, height } = expected;
  if (seen.width !== width || seen.height !== height) return { seen: `it is ${seen.width} by ${seen.height} pixels, and the baseline ${width} by ${height}` };
  const marked = new ImageData(width, height);
  const count = pixelmatch.default(expected.data, seen.data, marked.data, width, height);
  const share = (100 * count) / (width * height);
  if (share <= tolerance) return null;
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  canvas.getContext('2d')?.putImageData(marked, 0, 0);
  return { seen: `${count} pixels differ (${Number(share.toPrecision(2))}%)`, difference: canvas.toDataURL().split(',')[1] };
}
