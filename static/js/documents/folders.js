// Which types some picked files stand for, by their folders.

import { pathOf } from "../files.js";

const CLUTTER = /(^|\/)(\.[^/]*|__MACOSX|@eaDir|thumbs\.db|desktop\.ini)(\/|$)/i;
const PAGES = /\.(pdf|jpe?g|jp2|png|webp|hei[cf]|avif|tiff?|gif|bmp|p[bgp]m)$/i;
const DESCRIPTION = /^description(\.txt){1,2}$/i;

export const withoutClutter = (files) => files.filter((file) => !CLUTTER.test(pathOf(file)));

/** The files in each folder at this depth. Those that lie beside the folders come under "". */
const byFolder = (files, depth) => Map.groupBy(files, (file) => pathOf(file).split("/").slice(0, -1)[depth] ?? "");

/** Pairs of a name and its files. A folder that only holds types' folders is no type, and loose pages have no name. */
export function typesIn(files, depth = 0) {
  return [...byFolder(files, depth)].flatMap(([name, own]) => {
    const inside = byFolder(own, depth + 1);
    const hasPages = (inside.get("") ?? []).some((file) => PAGES.test(file.name));
    inside.delete("");
    if (!name) return hasPages ? [["", own]] : [];
    // Beside pages, one subfolder is more of them.
    return inside.size > (hasPages ? 1 : 0) ? typesIn(own, depth + 1) : [[name, own]];
  });
}

/** The line in a `description.txt`, and the other files. One that is not UTF-8 stays a file, which the server can read. */
export async function takeDescription(files) {
  const found = files.find(({ name }) => DESCRIPTION.test(name));
  const line = await found?.arrayBuffer().then((bytes) => new TextDecoder("utf-8", { fatal: true }).decode(bytes).trim()).catch(() => "");
  return line ? [line, files.filter((file) => file !== found)] : ["", files];
}
