// Every page works without this. It adds live updates, forms that keep the reader's place,
// chart tips, keys and the theme.
"use strict";

const root = document.documentElement;
const byId = (id) => document.getElementById(id);
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// This runs before the first paint, so a dark page never flashes.
if (localStorage.theme) root.dataset.theme = localStorage.theme;

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  root.dataset.theme = chosen;
  if (chosen === system) localStorage.removeItem("theme");
  else localStorage.theme = chosen;
}

// Updating in place

/** Make `old` read as `fresh`, keeping its nodes, and so the focus, selection and open menus. */
function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.isEqualNode(fresh) || old.matches("details.menu[open]")) return;
  const readers = (name) => name === "open" && old.localName === "details";
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !readers(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !readers(name)) old.setAttribute(name, value);
  }
  // A form's `id` property may be one of its fields.
  const key = (node) => node.getAttribute?.("id") ?? null;
  const wanted = new Set([...fresh.children].map(key));
  const named = new Map();
  for (const child of [...old.children].filter(key)) {
    if (wanted.has(key(child))) named.set(key(child), child);
    else child.remove();
  }
  let place = old.firstChild;
  for (const next of [...fresh.childNodes]) {
    const kept = key(next) ? named.get(key(next)) : place && !key(place) ? place : null;
    if (kept?.nodeName !== next.nodeName) {
      old.insertBefore(next, place);
      continue;
    }
    // Passing over the blanks before it spares moving an element, which would take its focus.
    while (place !== kept && place?.nodeType === Node.TEXT_NODE) place = drop(place);
    if (kept === place) place = place.nextSibling;
    else old.insertBefore(kept, place);
    morph(kept, next);
  }
  while (place) place = drop(place);
}

function drop(node) {
  const after = node.nextSibling;
  node.remove();
  return after;
}

/** Give the thing that the reader is at: what has the focus, or else the first item in view. */
function anchor() {
  if (scrollY === 0) return null;
  const inView = (element) => {
    const { top, height } = element.getBoundingClientRect();
    return height > 0 && top >= 0 && top < innerHeight;
  };
  const items = [...document.querySelectorAll("main [id]")].filter(inView);
  const held = items.findLast((item) => item.matches(":hover, :focus-within"));
  return held ?? items[0] ?? null;
}

// A pointer that was left lying on a list must not freeze it for good.
const ATTENTION = 20_000;
let attentionEnds = 0;

/** A list that the reader is in the middle of waits, lest it move from under them. */
function isBeingRead(region) {
  if (!region.hasAttribute("data-hold")) return false;
  const selection = getSelection();
  const selected = !selection.isCollapsed && region.contains(selection.anchorNode);
  const pointed = region.matches(":hover, :has(:focus-visible)") && performance.now() < attentionEnds;
  return selected || pointed || region.querySelector("details.menu[open]") !== null;
}

/** Show a newer copy of this page: its live regions, or with `whole` everything. */
function show(page, whole) {
  const at = anchor();
  const top = at?.getBoundingClientRect().top;
  const regions = document.querySelectorAll(whole ? "#pages, main" : "[data-live]");
  let complete = true;
  for (const region of regions) {
    const fresh = page.getElementById(region.id);
    if (!whole && isBeingRead(region)) complete = false;
    else if (fresh) morph(region, fresh);
  }
  document.title = page.title;
  decorate();
  if (at?.isConnected) scrollBy(0, at.getBoundingClientRect().top - top);
  return complete;
}

// Live updates

const LEAST_WAIT = 3000;
const live = { due: false, notBefore: LEAST_WAIT, paused: false, edits: 0 };

const isLive = () => document.querySelector("main[data-live], main [data-live]:not(#toolbar)");

function listen() {
  live.source?.close();
  // A browser allows six connections to a host, so a tab out of sight gives its own back.
  if (live.paused || document.hidden || !isLive()) return;
  const source = (live.source = new EventSource(document.body.dataset.stream));
  source.addEventListener("change", refreshSoon);
  source.onopen = () => {
    root.dataset.state = "live";
  };
  source.onerror = () => {
    root.dataset.state = "offline";
    if (source.readyState === EventSource.CLOSED) setTimeout(listen, 10_000);
  };
}

function refreshSoon() {
  live.due = true;
  live.timer ??= setTimeout(refresh, live.notBefore - performance.now());
}

async function refresh() {
  const began = performance.now();
  const edits = live.edits;
  live.due = false;
  try {
    if (live.paused) return;
    const response = await fetch(location.href);
    if (!response.ok) throw new Error(response.statusText);
    const page = parse(await response.text());
    const shown = edits === live.edits && show(page, false);
    // A shared answer may be older than the change that was announced.
    if (!shown || response.headers.has("age")) live.due = true;
    if (live.source?.readyState === EventSource.OPEN) root.dataset.state = "live";
  } catch {
    root.dataset.state = "offline";
    live.due = true;
  } finally {
    const now = performance.now();
    live.notBefore = now + Math.min(Math.max(LEAST_WAIT, 5 * (now - began)), 10_000);
    live.timer = null;
    if (live.due && !document.hidden) refreshSoon();
  }
}

function switchPause() {
  live.paused = !live.paused;
  if (live.paused) root.dataset.state = "paused";
  listen();
}

// Forms

let noticeTimer;

function notify(text) {
  byId("notice").textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => byId("notice").replaceChildren(), 2000 + 60 * text.length);
}

async function send(event) {
  const form = event.target;
  if (form.method !== "post" || !document.body.dataset.stream) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form, event.submitter));
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body });
    const page = parse(await response.text());
    if (!response.ok) return notify((page.getElementById("problem") ?? page.body).textContent);
    live.edits += 1;
    close(form.closest("details.menu"));
    show(page, true);
    notify(document.body.dataset.saved);
  } catch {
    notify(document.body.dataset.unreachable);
  }
}

function close(menu) {
  if (menu?.contains(document.activeElement)) menu.querySelector("summary").focus();
  menu?.removeAttribute("open");
}

// Figures and times

const LINKS = "svg a[tabindex='-1']";

/** Put a shape's title in a tip that comes at once, and let Tab stop once at each figure. */
function decorate() {
  for (const title of document.querySelectorAll("svg :is(a, g, rect, circle, path) > title")) {
    title.parentNode.dataset.tip = title.textContent;
    title.parentNode.setAttribute("aria-label", title.textContent);
    title.textContent = "";
  }
  for (const figure of document.querySelectorAll("svg:not(svg svg, .meter)")) {
    if (figure.querySelector(LINKS)) figure.setAttribute("tabindex", 0);
  }
  tellAges();
}

function tellAges() {
  const words = new Intl.RelativeTimeFormat(root.lang);
  const units = { year: 31_557_600, month: 2_629_800, day: 86_400, hour: 3600, minute: 60 };
  for (const time of document.querySelectorAll("time[data-ago]")) {
    const age = (Date.now() - Date.parse(time.dateTime)) / 1000;
    const unit = Object.keys(units).find((name) => age >= units[name]);
    time.textContent = unit ? `(${words.format(-Math.floor(age / units[unit]), unit)})` : "";
  }
}

function showTip(event) {
  const shape = event.target.closest?.("[data-tip]");
  const tip = byId("tip");
  if (!tip) return;
  tip.hidden = !shape;
  if (!shape) return;
  tip.textContent = shape.dataset.tip;
  const box = shape.getBoundingClientRect();
  const [x, y] = [event.clientX ?? box.right, event.clientY ?? box.top + box.height / 2];
  const fits = x + 14 + tip.offsetWidth < root.clientWidth;
  tip.style.left = `${Math.max(4, fits ? x + 14 : x - 14 - tip.offsetWidth)}px`;
  tip.style.top = `${Math.max(4, y - tip.offsetHeight - 8)}px`;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") {
    document.querySelectorAll("details.menu[open]").forEach(close);
    byId("tip").hidden = true;
  }
  if (event.target.matches("input, select, textarea")) return;
  const links = [...(event.target.closest("svg[tabindex]")?.querySelectorAll(LINKS) ?? [])];
  const at = links.indexOf(event.target);
  const moves = { ArrowRight: at + 1, ArrowLeft: Math.max(at, 0) - 1, Home: 0, End: -1 };
  const next = event.key === "/" ? byId("search") : links.at((moves[event.key] ?? 0) % links.length);
  if (next && (event.key === "/" || event.key in moves)) {
    event.preventDefault();
    next.focus();
  }
}

function onClick({ target }) {
  if (target.closest("#theme")) switchTheme();
  if (target.closest("#pause")) switchPause();
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target)) menu.removeAttribute("open");
  }
}

addEventListener("DOMContentLoaded", () => {
  decorate();
  listen();
  setInterval(tellAges, 30_000);
  // The title of a tab out of sight still counts the alerts that nobody has seen.
  setInterval(() => document.hidden && isLive() && refreshSoon(), 60_000);
  const current = document.querySelector("#pages [aria-current]");
  if (current) byId("pages").scrollLeft = current.offsetLeft - innerWidth / 2;
  document.addEventListener("visibilitychange", listen);
  for (const sign of ["pointermove", "wheel", "keydown"]) {
    addEventListener(sign, () => (attentionEnds = performance.now() + ATTENTION), { passive: true });
  }
  addEventListener("submit", send);
  addEventListener("click", onClick);
  addEventListener("keydown", onKey);
  addEventListener("pointermove", showTip);
  addEventListener("focusin", showTip);
  addEventListener("scroll", () => (byId("tip").hidden = true), { passive: true });
});
