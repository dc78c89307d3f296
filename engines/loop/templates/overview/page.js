// The overview: the list, the chart, the reading pane, and keeping them current.

/**
 * @typedef {object} Candidate
 * @property {number} index
 * @property {string} candidate_id
 * @property {string} title
 * @property {"pending" | "evaluated" | "stale" | "invalid"} status
 * @property {string} submitted_at
 * @property {?string} evaluated_at
 * @property {?number} score
 * @property {?string} verdict
 * @property {boolean} is_winner
 * @property {boolean} is_picked
 * @property {boolean} is_original
 * @property {boolean} in_shortlist
 * @property {?string} revises
 * @property {?number} briefs
 * @property {number} words
 * @property {Record<string, number>} dimension_scores
 * @property {?string} rationale_excerpt
 * @property {?string} evaluator
 * @property {string} content
 * @property {string} candidate_path
 * @property {?string} evaluation_path
 * @property {?string} stale_reason
 * @property {?string} invalid_reason
 * @property {string[]} warnings
 *
 * @typedef {object} Payload
 * @property {string} candidate_noun
 * @property {string} generated_at
 * @property {string} input_hash
 * @property {string} criteria_hash
 * @property {string} selection_mode
 * @property {string[]} shortlist_ids
 * @property {Record<string, number>} counts
 * @property {number} rounds
 * @property {number} rounds_since_promotion
 * @property {?string} stopped
 * @property {{ min: number, max: number }} scale
 * @property {{ at: string, label: string, detail: string }[]} recent_activity
 * @property {{ at: string, is_current: boolean, input: ?string, criteria: ?string }[]} briefs
 * @property {Candidate[]} candidates
 */

/** @param {string} id */
const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const search = /** @type {HTMLInputElement} */ ($("search")), sort = /** @type {HTMLSelectElement} */ ($("sortControl"));
const info = /** @type {HTMLDetailsElement} */ ($("loopInfo")), list = $("candidateList");
// Rows are added as the list scrolls, so that thousands of candidates cost no more than a few.
const PAGE = 30;
const REFRESH_MS = 20_000;

let json = $("overview-data").textContent ?? "";
/** @type {Payload} */ let data;
/** @type {Candidate[]} */ let all = [];
/** @type {Candidate[]} */ let shown = [];
/** @type {Candidate[]} */ let ranked = [];
/** @type {string[]} */ let haystacks = [];
/** @type {{ c: Candidate, x: number, y: number }[]} */ let points = [];
/** @type {Candidate | undefined} */ let winner;
/** @type {Candidate | undefined} */ let selected;
/** The one that the selected candidate is compared with. @type {Candidate | undefined} */ let against;
let listed = 0, showsBriefs = false, painted = "";

/** @param {number} n @param {string} noun */
const plural = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const clock = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
/** @param {?string} at */
const when = (at) => at ? esc(clock.format(new Date(at))) : "";
/** @param {Candidate} c */
const rejected = (c) => (c.verdict ?? "").startsWith("reject");
/** @param {Candidate} c */
const competes = (c) => c.status === "evaluated" && !rejected(c);
/** @param {Candidate} c */
const state = (c) => c.is_winner ? "winner" : c.status === "evaluated" && rejected(c) ? "rejected" : c.status;
/** @param {Candidate} c */
const scoreOf = (c) => c.score ?? data.scale.min;
/** @param {number} score */
const bar = (score) => `<span class="bar"><i style="width:${Math.max(0, Math.min(100, 100 * (score - data.scale.min) / (data.scale.max - data.scale.min)))}%"></i></span>`;
/** @param {(string | null | undefined)[][]} pairs */
const facts = (pairs) => `<dl>${pairs.filter(([, html]) => html).map(([name, html]) => `<dt>${name}</dt><dd>${html}</dd>`).join("")}</dl>`;
/** @param {?string} path */
const file = (path) => path && `<a href="./${esc(path)}"><code>${esc(path)}</code></a>`;
/** @param {string} text */
const searchable = (text) => text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f'‘’]/g, "");
/** @param {Candidate} c */
const tier = (c) => competes(c) ? 0 : { pending: 1, evaluated: 2, stale: 3, invalid: 4 }[c.status];
/** @param {Candidate} c */
const place = (c) => c.is_winner ? 0 : c.in_shortlist ? data.shortlist_ids.indexOf(c.candidate_id) : all.length;
/** @param {string} action @param {string} label @param {Candidate} [c] */
const tool = (action, label, c, kind = "tool") => `<button class="${kind}" data-do="${action}" data-on="${c?.index}">${label}</button>`;
/** The candidate that `c` is a revision of. @param {Candidate} c */
const parentOf = (c) => c.revises ? ranked.find((other) => other.candidate_id === c.revises) : undefined;

/** @param {Candidate} c */
function standing(c) {
  const scored = c.is_winner ? `<span class="mark">★ Winner</span>`
    : c.in_shortlist ? `<span class="mark">Shortlist ${place(c) + 1}</span>`
    : esc(state(c).replace(/^./, (first) => first.toUpperCase()));
  return [scored, c.is_picked && `<span class="choice">✓ Your pick</span>`, c.is_original && "Your original"].filter(Boolean).join(" · ");
}

/** @param {Candidate} c */
function reading(c) {
  const warnings = [
    c.stale_reason && `Stale, so it cannot win: ${c.stale_reason}.`,
    c.invalid_reason && `Invalid: ${c.invalid_reason}.`,
    rejected(c) ? "The evaluator rejected it, so it cannot win." : "",
    c.status === "pending" ? "Waiting for the evaluator." : "",
    ...c.warnings,
  ].filter(Boolean);
  const scores = Object.entries(c.dimension_scores), parent = parentOf(c);
  const rank = competes(c) ? `${ranked.indexOf(c) + 1} of ${all.filter(competes).length}` : "";
  return `<p class="kicker label">${c.is_winner ? "" : `<span class="dot ${esc(state(c))}"></span>`}<span>${standing(c)} · ${esc(data.candidate_noun)} no. ${c.index + 1}</span><a id="browse" href="#list">All ↓</a></p>
    ${warnings.map((text) => `<p class="warning">${esc(text)}</p>`).join("")}
    ${prose(c.content)}
    <p class="tools"><span>${plural(c.words, "word")}</span>${tool("copy", "Copy", c)}${parent ? tool("changes", `Changes from no. ${parent.index + 1}`, c) : ""}${all.length > 1 ? tool("compare", "Compare…", c) : ""}</p>
    ${c.score == null ? "" : `<section class="judged${competes(c) ? "" : " out"}" aria-label="Evaluation">
      <div class="total"><b>${esc(c.score)}</b><span>of ${esc(data.scale.max)} · ${esc(c.verdict)}</span></div>
      <div class="bars">${(scores.length ? scores : Object.entries({ Score: c.score })).map(([name, score]) => `<span>${esc(name.replaceAll("_", " "))}</span>${bar(score)}<b>${esc(score)}</b>`).join("")}</div>
      <p class="rationale" dir="auto">${esc(c.rationale_excerpt)}</p>
    </section>`}
    ${facts([["Rank", rank], ["Revises", parent && tool("show", `no. ${parent.index + 1}: ${esc(parent.title)}`, parent, "link")],
      ["Briefs", c.briefs == null ? "" : tool("briefs", `version ${c.briefs + 1}`, c, "link")],
      ["Id", `<code>${esc(c.candidate_id)}</code>`], ["To choose it", c.is_picked ? "" : `<code>loop pick ${esc(c.candidate_id)}</code>`], ["Submitted", when(c.submitted_at)],
      ["Scored", when(c.evaluated_at) + (c.evaluator ? ` · ${esc(c.evaluator)}` : "")],
      ["Text", file(c.candidate_path)], ["Evaluation", file(c.evaluation_path)]])}`;
}

/** @param {Candidate} left @param {Candidate} right */
function comparison(left, right) {
  const runs = differences(left.content, right.content);
  /** @param {Candidate} c @param {"del" | "ins"} tag */
  const side = (c, tag) => `<section><header><p class="label">No. ${c.index + 1} · ${standing(c)}</p>
    <p class="tools"><span>${c.score == null ? "" : `<b>${esc(c.score)}</b> of ${esc(data.scale.max)} · `}${plural(c.words, "word")}</span>${tool("copy", "Copy", c)}</p></header>${marked(runs, [tag])}</section>`;
  return `<p class="kicker label wide">Comparing<a id="browse" href="#list">All ↓</a></p>
    <p class="tools wide"><span>Choose in the list what stands on the right.</span>${tool("swap", "Swap")}${tool("close", "Close")}</p>
    <div class="sides wide">${side(left, "del")}${left === right ? `<p class="empty">Choose another.</p>` : side(right, "ins")}</div>`;
}

/** Newest first, each marked against the one before it. */
function briefs() {
  const versions = data.briefs.map((version, index) => {
    const scored = all.filter((c) => c.briefs === index && c.score != null && !rejected(c));
    const best = scored.length ? ` · best ${esc(scored.reduce((most, c) => Math.max(most, scoreOf(c)), -Infinity))} of ${scored.length} scored` : "";
    const text = (/** @type {"input" | "criteria"} */ name) => {
      const now = version[name], then = data.briefs[index - 1]?.[name];
      const html = now == null ? "<p>No copy was kept.</p>" : now === then ? "<p>Unchanged.</p>" : marked(differences(then ?? now, now), ["del", "ins"]);
      return `<h3 class="label">${name}.md</h3>${html}`;
    };
    return `<section class="version"><h2 class="label">Version ${index + 1}${version.is_current ? " · in use" : ""} · ${when(version.at)}${best}</h2>${text("input")}${text("criteria")}</section>`;
  });
  return `<p class="tools"><span class="label">The briefs</span>${tool("close", "Close")}</p>${versions.reverse().join("") || `<p class="empty">Write ${file("input.md")} and ${file("criteria.md")}.</p>`}`;
}

function pane() {
  if (showsBriefs) return briefs();
  if (selected) return against ? comparison(against, selected) : reading(selected);
  return all.length
    ? `<div class="empty"><h2>Nothing matches</h2>Try fewer words, or a status such as “pending”.</div>`
    : `<div class="empty"><h2>No ${esc(data.candidate_noun)} yet</h2>Write ${file("input.md")} and ${file("criteria.md")}, then run <code>loop run</code> in this folder.<br>${file("LOOP.md")} shows the other ways to start.</div>`;
}

/** Shows the present choice. A pane that has not changed is left alone, with any text selected in it. */
function paint() {
  const html = pane(), hadFocus = list.contains(document.activeElement);
  if (html !== painted) $("detail").innerHTML = painted = html;
  $("showBriefs").setAttribute("aria-pressed", String(showsBriefs));
  const point = points.find((p) => p.c === selected), ring = $("progress").querySelector("circle");
  for (const [name, value] of Object.entries({ cx: point?.x ?? 0, cy: point?.y ?? 0, r: point ? 4 : 0 })) ring?.setAttribute(name, String(value));
  for (const row of list.querySelectorAll("[aria-current], .against")) {
    row.removeAttribute("aria-current");
    row.setAttribute("tabindex", "-1");
    row.classList.remove("against");
  }
  const row = rowOf(selected);
  rowOf(against)?.classList.add("against");
  (row ?? list.querySelector(".row"))?.setAttribute("tabindex", "0");
  row?.setAttribute("aria-current", "true");
  if (hadFocus) row?.focus({ preventScroll: true });
}

/** @param {Candidate | undefined} c @returns {?HTMLElement} */
const rowOf = (c) => list.querySelector(`[data-index="${c?.index}"]`);

/** @param {number} end */
function listUpTo(end) {
  const rows = shown.slice(listed, end).map((c) => `<button class="row${competes(c) || c.status === "pending" ? "" : " out"}" data-index="${c.index}" data-id="${esc(c.candidate_id)}" tabindex="-1">
    <span class="dot ${esc(state(c))}"></span><span class="title" dir="auto">${esc(c.title)}</span><span class="score">${esc(c.score)}</span>
    <small>No. ${c.index + 1} · ${standing(c)} · ${plural(c.words, "word")}</small>${c.score == null ? "" : bar(c.score)}</button>`);
  listed += rows.length;
  $("more")?.remove();
  list.insertAdjacentHTML("beforeend", rows.join("") + (listed < shown.length ? `<button id="more">Show more</button>` : ""));
}

/** @param {Candidate | undefined} c */
function select(c, reveal = false) {
  if (c !== selected || showsBriefs) $("detail").scrollTop = 0;
  [selected, showsBriefs] = [c, false];
  if (reveal && c && shown.indexOf(c) >= listed) listUpTo(shown.indexOf(c) + PAGE);
  paint();
  const row = rowOf(c);
  if (reveal && row) list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight));
}

function relist(rows = PAGE) {
  const words = searchable(search.value).split(/\s+/).filter(Boolean);
  shown = (sort.value === "time" ? all.toReversed() : ranked).filter((c) => words.every((word) => haystacks[c.index].includes(word)));
  listed = 0;
  list.innerHTML = shown.length ? "" : `<p class="empty">${all.length ? "No matches." : "Candidates will be listed here."}</p>`;
  $("found").textContent = words.length ? `${shown.length.toLocaleString("en")} of ${all.length.toLocaleString("en")}` : plural(all.length, "candidate");
  listUpTo(rows);
}

function filter() {
  relist();
  list.scrollTop = 0;
  select(selected && shown.includes(selected) ? selected : shown[0]);
}

/** @param {Candidate} c */
function show(c) {
  if (!shown.includes(c)) { search.value = ""; filter(); }
  select(c, true);
}

/** Each score in the order it was given, under a line for the best so far. */
function chart() {
  const scored = all.filter(competes).sort((a, b) => Date.parse(a.evaluated_at ?? "") - Date.parse(b.evaluated_at ?? "") || a.index - b.index);
  points = [];
  $("progress").hidden = scored.length < 2;
  if (scored.length < 2 || !winner) return;
  const low = Math.floor(scored.reduce((least, c) => Math.min(least, scoreOf(c)), scoreOf(winner))), high = Math.ceil(scoreOf(winner));
  const [left, right, top, bottom] = [26, 306, 8, 78];
  const y = (/** @type {number} */ score) => +(high === low ? top : bottom - (bottom - top) * (score - low) / (high - low)).toFixed(1);
  points = scored.map((c, i) => ({ c, x: +(left + (right - left) * i / (scored.length - 1)).toFixed(1), y: y(scoreOf(c)) }));
  let best = points[0].y, line = `M${left} ${best}`;
  for (const point of points) if (point.y < best) line += `H${point.x}V${best = point.y}`;
  line += `H${right}`;
  const story = `${scored[0].score} → ${winner.score}`;
  $("progress").innerHTML = `<figcaption class="label"><span>Best score over time</span><span>${esc(story)}</span></figcaption>
    <svg viewBox="0 0 312 98" role="img" aria-label="The best score: ${esc(story)}">
      <path class="grid" d="M${left} ${top}H${right}M${left} ${bottom}H${right}"/>
      <text x="0" y="${top + 3}">${high}</text><text x="0" y="${bottom + 3}">${high === low ? "" : low}</text>
      <text x="${left}" y="95">${when(scored[0].evaluated_at)}</text><text x="${right}" y="95" text-anchor="end">${when(scored[scored.length - 1].evaluated_at)}</text>
      <path class="under" d="${line}V${bottom}H${left}Z"/>
      <path class="tries" stroke-width="${points.length > 400 ? 1.2 : points.length > 60 ? 2.6 : 4.5}" d="${points.map((p) => `M${p.x} ${p.y}h0`).join("")}"/>
      <path class="best" d="${line}"/><circle r="0"/>
    </svg>`;
  const svg = $("progress").querySelector("svg");
  svg?.addEventListener("click", (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
    const far = (/** @type {{ x: number, y: number }} */ p) => Math.hypot(p.x - at.x, p.y - at.y);
    show(points.reduce((a, b) => far(b) < far(a) ? b : a).c);
  });
}

function header() {
  const counts = Object.entries(data.counts).filter(([name, n]) => n || name === "evaluated" || name === "pending");
  $("freshness").innerHTML = [...counts.map(([name, n]) => `<span>${esc(n.toLocaleString("en"))} ${esc(name)}</span>`), `<span>updated ${when(data.generated_at)}</span>`,
    ...(data.stopped ? [`<b>Stopped: ${esc(data.stopped)}</b>`] : [])].join(" · ");
  $("infoBody").innerHTML = `<div class="tally">${Object.entries(data.counts).map(([name, n]) => `<span><b>${esc(n)}</b>${esc(name)}</span>`).join("")}</div>
    ${facts([["Input", `<code>${esc(data.input_hash)}</code>`], ["Criteria", `<code>${esc(data.criteria_hash)}</code>`],
      ["Selection", esc(`${data.selection_mode}, scored ${data.scale.min} to ${data.scale.max}`)],
      ["Rounds", esc(`${data.rounds}, ${data.rounds_since_promotion} since a promotion`)], ["Rendered", esc(data.generated_at)]])}
    <h2 class="label">Recent activity</h2>
    ${data.recent_activity.length ? facts(data.recent_activity.map((event) => [when(event.at), `<b>${esc(event.label)}:</b> ${esc(event.detail)}`])) : "Nothing yet."}`;
}

/** Takes in `json`. Candidates are only ever added, so the reader's choices are kept by their numbers. */
function load() {
  const first = [...list.querySelectorAll("button")].find((row) => row.offsetTop + row.offsetHeight > list.scrollTop);
  const anchor = list.scrollTop && first ? { index: Number(first.dataset.index), above: list.scrollTop - first.offsetTop } : null;
  const [paneTop, pageTop, hadFocus] = [$("detail").scrollTop, scrollY, list.contains(document.activeElement)];
  data = JSON.parse(json);
  all = data.candidates.map((candidate, index) => ({ ...candidate, index }));
  winner = all.find((c) => c.is_winner);
  haystacks = all.map((c) => searchable([c.candidate_id, c.content, c.status, state(c), c.verdict, c.in_shortlist ? "shortlist" : "", c.is_picked ? "pick" : "", c.is_original ? "original" : "", c.rationale_excerpt, c.invalid_reason].join("\n")));
  const afterWinner = (/** @type {Candidate} */ c) => c.is_winner ? 0 : c.is_picked && !competes(c) ? 1 : 2;
  ranked = all.toSorted((a, b) => afterWinner(a) - afterWinner(b) || tier(a) - tier(b) || place(a) - place(b) || scoreOf(b) - scoreOf(a) || a.index - b.index);
  header();
  chart();
  relist(listed + PAGE);
  selected = (selected && all[selected.index]) ?? shown[0];
  against &&= all[against.index];
  paint();
  if (hadFocus) rowOf(selected)?.focus({ preventScroll: true });
  if (anchor) list.scrollTop = (rowOf(all[anchor.index])?.offsetTop ?? list.scrollTop) + anchor.above;
  $("detail").scrollTop = paneTop;
  scrollTo(0, pageTop);
}

/** A page opened from a file may not fetch, but it may frame a newer copy of itself, which hands its data up. */
function refresh() {
  if (document.hidden) return;
  $("newer")?.remove();
  const src = `${location.pathname}?newer=${Date.now()}`;
  document.body.append(Object.assign(document.createElement("iframe"), { id: "newer", hidden: true, src }));
}

/** @param {Candidate} c @param {HTMLElement} button */
async function copy(c, button) {
  try {
    await navigator.clipboard.writeText(c.content.trimEnd());
    button.textContent = "Copied";
  } catch {
    button.textContent = "The browser would not copy";
  }
  setTimeout(() => { button.textContent = "Copy"; }, 2000);
}

/** What each button does, given its candidate. @type {Record<string, (c: Candidate, button: HTMLElement) => unknown>} */
const actions = {
  copy,
  show,
  changes: (c) => { against = parentOf(c); },
  compare: (c) => { against = c; select(ranked.find((other) => other.candidate_id !== c.candidate_id) ?? c, true); },
  swap: () => { [against, selected] = [selected, against]; },
  briefs: () => { showsBriefs = !showsBriefs; },
  close: () => { if (showsBriefs) showsBriefs = false; else against = undefined; },
};

function listen() {
  search.addEventListener("input", filter);
  sort.addEventListener("change", filter);
  list.addEventListener("scroll", () => {
    if (listed < shown.length && list.scrollTop + 2 * list.clientHeight > list.scrollHeight) listUpTo(listed + PAGE);
  });
  addEventListener("click", (event) => {
    if (!event.composedPath().includes(info)) info.open = false;
    const button = event.target instanceof Element ? event.target.closest("button") : null;
    if (!button) return;
    const { index, on, do: action } = button.dataset;
    if (button.id === "more") return listUpTo(listed + PAGE);
    if (index) select(all[Number(index)]);
    if (action) actions[action](all[Number(on)], button);
    if (action === "copy") return;
    paint();
    $("detail").scrollTop = 0;
    scrollTo(0, 0);
  });
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target === sort) return;
    const typing = event.target === search;
    const move = (/** @type {number} */ step) => selected && select(shown[shown.indexOf(selected) + step] ?? selected, true);
    const escape = () => {
      info.open = false;
      if (typing) { search.value = ""; search.blur(); filter(); } else { [against, showsBriefs] = [undefined, false]; paint(); }
    };
    /** @type {Record<string, (() => unknown) | undefined>} */
    const keys = { ArrowDown: () => move(1), ArrowUp: () => move(-1), Escape: escape };
    if (!typing) Object.assign(keys, { j: () => move(1), k: () => move(-1), "/": () => search.focus(), w: () => winner && show(winner) });
    const action = keys[event.key];
    if (action) { event.preventDefault(); action(); }
  });
  addEventListener("message", ({ source, data: newer }) => {
    const frame = $("newer");
    if (!(frame instanceof HTMLIFrameElement) || source !== frame.contentWindow) return;
    frame.remove();
    if (newer !== json) { json = newer; load(); }
  });
  document.addEventListener("visibilitychange", refresh);
  setInterval(refresh, REFRESH_MS);
}

if (parent !== window && location.search.startsWith("?newer=")) {
  // Files have no origin to name. A page on a server hands its data to that server's pages alone.
  parent.postMessage(json, location.protocol === "file:" ? "*" : location.origin);
} else {
  load();
  listen();
}
