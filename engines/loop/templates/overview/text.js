"use strict";
// Text as HTML: escaping, Markdown and word differences.
// oxlint-disable no-unused-vars -- page.js follows in the same element, and calls these.

/** Every string from the payload goes through this. @param {string | number | null | undefined} value */
const esc = (value) => String(value ?? "").replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`);

/** @param {string} text */
const inline = (text) => text.split(/(`[^`\n]+`)/).map((part, i) => i % 2 ? `<code>${esc(part.slice(1, -1))}</code>` : esc(part)
  .replace(/\*\*([^*\n]+)\*\*/g, "<strong>$1</strong>")
  .replace(/(^|[^\w*])([*_])([^\s*_][^*_\n]*)\2(?![\w*])/g, "$1<em>$3</em>")
  .replace(/\n/g, "<br>")).join("");

/** The common part of Markdown. Links, images and HTML stay as the text they are. @param {string} source */
function prose(source) {
  /** @type {Record<string, RegExp>} */
  const kinds = { hr: /^([-*_])\1{2,}\s*$/, ul: /^\s*[-*+]\s+/, ol: /^\s*\d+[.)]\s+/, blockquote: /^>\s?/, table: /^\|/, h: /^#{1,6}\s+/, p: /^(?=\s*\S)/ };
  /** @type {{ kind: string, lines: string[], first: string }[]} */
  const blocks = [];
  let open = "";
  for (const line of source.split("\n")) {
    const isFence = line.startsWith("```");
    if (open === "pre") {
      if (isFence) open = ""; else blocks[blocks.length - 1].lines.push(line);
      continue;
    }
    const kind = isFence ? "pre" : Object.keys(kinds).find((name) => kinds[name].test(line)) ?? "";
    if (kind && (open !== kind || kind === "h")) blocks.push({ kind, lines: [], first: line });
    if (kind && !isFence) blocks[blocks.length - 1].lines.push(line.replace(kinds[kind], ""));
    open = kind;
  }
  const lead = blocks.find((block) => block.kind !== "h" || block.first.startsWith("# "));
  const html = blocks.map((block) => {
    const { kind, lines, first } = block, text = lines.join("\n");
    if (kind === "pre") return `<pre>${esc(text)}</pre>`;
    if (kind === "hr") return "<hr>";
    if (kind === "h") { const tag = `h${Math.min(4, first.search(/[^#]/) + 1)}`; return `<${tag} dir="auto">${inline(text)}</${tag}>`; }
    if (kind === "table") return `<table>${lines.filter((line) => /[^\s|:-]/.test(line)).map((line) => `<tr>${line.replace(/\|\s*$/, "").split("|").map((cell) => `<td>${inline(cell)}</td>`).join("")}</tr>`).join("")}</table>`;
    if (kind === "ul" || kind === "ol") return `<${kind} dir="auto" start="${parseInt(first) || 1}">${lines.map((line) => `<li>${inline(line)}</li>`).join("")}</${kind}>`;
    const isLead = block === lead && lines.length === 1 && text.length <= (blocks.length === 1 ? 160 : 70);
    return `<${kind} dir="auto"${isLead ? ' class="lead"' : ""}>${inline(text)}</${kind}>`;
  });
  return `<article class="prose${blocks.length === 1 ? " brief" : ""}">${html.join("")}</article>`;
}

/** The table for two texts of 5,000 words and signs each takes 50 MB. Beyond it, all that is between their common ends differs. */
const MOST_CELLS = 25e6;

/** Words and signs, each with the space after it. Scripts without spaces have words too. @param {string} text */
function tokens(text) {
  /** @type {string[]} */
  const found = [];
  for (const { segment } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(text.trim())) {
    if (segment.trim() || !found.length) found.push(segment); else found[found.length - 1] += segment;
  }
  return found;
}

/** What two texts share and where they differ, by their longest common subsequence. @param {string} before @param {string} after */
function differences(before, after) {
  const a = tokens(before), b = tokens(after), x = a.map((t) => t.trim()), y = b.map((t) => t.trim());
  let start = 0, end = 0;
  while (start < Math.min(x.length, y.length) && x[start] === y[start]) start++;
  while (start + end < Math.min(x.length, y.length) && x.at(-1 - end) === y.at(-1 - end)) end++;
  const n = x.length - start - end, m = y.length - start - end, fits = n * m <= MOST_CELLS;
  const longest = new Uint16Array(fits ? (n + 1) * (m + 1) : 0), at = (/** @type {number} */ i, /** @type {number} */ j) => i * (m + 1) + j;
  for (let i = fits ? n - 1 : -1; i >= 0; i--) for (let j = m - 1; j >= 0; j--) {
    longest[at(i, j)] = x[start + i] === y[start + j] ? longest[at(i + 1, j + 1)] + 1 : Math.max(longest[at(i + 1, j)], longest[at(i, j + 1)]);
  }
  /** @type {{ isSame: boolean, del: string, ins: string, size: number }[]} */
  const runs = [];
  /** @param {boolean} isSame @param {string} del @param {string} ins */
  const add = (isSame, del, ins, size = 1) => {
    const last = runs.at(-1);
    if (last?.isSame === isSame) Object.assign(last, { del: last.del + del, ins: last.ins + ins, size: last.size + size });
    else if (del || ins) runs.push({ isSame, del, ins, size });
  };
  add(true, a.slice(0, start).join(""), b.slice(0, start).join(""));
  for (let i = 0, j = 0; i < n || j < m;) {
    if (fits && i < n && j < m && x[start + i] === y[start + j]) add(true, a[start + i++], b[start + j++]);
    else if (j === m || (i < n && (!fits || longest[at(i + 1, j)] >= longest[at(i, j + 1)]))) add(false, a[start + i++], "");
    else add(false, "", b[start + j++]);
  }
  add(true, a.slice(start + n).join(""), b.slice(start + m).join(""));
  // One short word or sign in common, in the midst of a rewritten passage, is chance.
  for (const [index, run] of runs.splice(0).entries()) {
    const isChance = run.size === 1 && run.del.trim().length <= 3 && index > 0 && /\s$/.test(run.del);
    add(run.isSame && !isChance, run.del, run.ins);
  }
  return runs;
}

/** One side of some differences, or both in one text. @param {ReturnType<typeof differences>} runs @param {("del" | "ins")[]} sides */
function marked(runs, sides) {
  /** @param {string} text @param {string} tag */
  const mark = (text, tag) => text.split(/(\s*\n\s*|\s+$)/).map((part, i) => i % 2 || !part ? part : `<${tag}>${esc(part)}</${tag}>`).join("");
  const html = runs.map((run) => run.isSame ? esc(run[sides[sides.length - 1]]) : sides.map((side) => mark(run[side], side)).join(""));
  return `<p class="diff" dir="auto">${html.join("")}</p>`;
}

