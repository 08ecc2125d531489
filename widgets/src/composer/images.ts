// A pasted or dropped picture as an image that every model takes.

import type { Image } from "../generated/wire";

export const MOST_IMAGES = 10;

const FILE_MEGABYTES = 40;
const SIDE_PIXELS = 1568;
const PNG_BYTES = 1_000_000;

export async function imageOf(file: File): Promise<Image> {
  if (file.size > FILE_MEGABYTES * 2 ** 20) {
    throw new Error(`${file.name} is over ${FILE_MEGABYTES} MB. Upload it, and mention it with @.`);
  }
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} cannot be read as an image. Upload it, and mention it with @.`);
  });
  const scale = Math.min(1, SIDE_PIXELS / Math.max(bitmap.width, bitmap.height));
  const canvas = document.createElement("canvas");
  canvas.width = Math.max(1, Math.round(bitmap.width * scale));
  canvas.height = Math.max(1, Math.round(bitmap.height * scale));
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  // Providers put black behind transparency, which hides a plot's black labels.
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.imageSmoothingQuality = "high";
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();

  const encode = (media_type: Image["media_type"]): Image => {
    const data = canvas.toDataURL(media_type, 0.85).split(",")[1] ?? "";
    return { type: "image", media_type, data };
  };
  const png = encode("image/png");
  return png.data.length * 0.75 <= PNG_BYTES ? png : encode("image/jpeg");
}

/** Spreadsheets and editors put a picture of the copied text beside it, and the text is meant. */
export function pastedFiles({ types, files }: DataTransfer): File[] {
  return types.includes("text/plain") && types.includes("text/html") ? [] : [...files];
}
