const PAGE_ARTICLES = 50;
const PAGE_EVENTS = 2_000;
const COMMON_WORDS = 10;

const byId = (id) => document.getElementById(id);
const form = byId("filters");
const boxes = (name) => [...form.querySelectorAll(`input[name="${name}"]`)];
const ticked = (name) => boxes(name).filter((box) => box.checked).map((box) => box.value);
const fold = (text) => text.normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "").replace(/[’‘]/g, "'").toLowerCase();

// The page's own marks are the data.
const articles = Array.from(document.querySelectorAll("article"), (node, position) => {
  const article = { node, position, time: Date.parse(node.getAttribute("data-date")) };
  article.marks = Array.from(node.querySelectorAll("mark"), (mark) => {
    const words = mark.getAttribute("data-words") ?? mark.textContent;
    return {
      node: mark,
      article,
      words,
      folded: fold(words),
      status: mark.getAttribute("data-status") ?? "",
      kind: mark.getAttribute("data-class") ?? "",
      negated: mark.hasAttribute("data-negated"),
      part: mark.hasAttribute("data-part"), // of a discontinuous event, which its last mark counts for
    };
  });
  return article;
});
const marks = articles.flatMap((article) => article.marks);
const times = articles.map((article) => article.time).filter(Number.isFinite).sort((a, b) => a - b);
let matching = [];
let shown = 0;

/** The terms in the word box. One in quotation marks keeps its commas. */
const typedTerms = () => (form.elements.word.value.match(/\s*"[^"]+"|[^,]+/g) ?? []).map((term) => term.trim()).filter(Boolean);

function readFilters() {
  const [statuses, kinds, typed] = [ticked("status"), ticked("class"), typedTerms()];
  const terms = typed.map(fold);
  const exact = terms.filter((term) => /^".+"$/.test(term)).map((term) => term.slice(1, -1));
  const starts = terms.filter((term) => !/^".+"$/.test(term)).map((term) => term.replace(/^"/, ""));
  const [fromText, toText] = [form.elements.from?.value, form.elements.to?.value];
  const [from, to] = [fromText ? Date.parse(fromText) : -Infinity, toText ? Date.parse(toText) : Infinity];
  return {
    from,
    to,
    negated: form.elements.negated?.checked,
    said: [statuses, kinds, typed, [fromText && `from ${fromText}`], [toText && `to ${toText}`]].flat().filter((part) => part !== undefined),
    status: (mark) => !statuses.length || statuses.includes(mark.status),
    kind: (mark) => !kinds.length || kinds.includes(mark.kind),
    word: ({ folded }) =>
      !terms.length || exact.includes(folded) || starts.some((start) => folded.startsWith(start) || folded.includes(` ${start}`)),
    date: ({ article }) => !(fromText || toText) || (from <= article.time && article.time <= to),
  };
}

function update() {
  const filters = readFilters();
  // Each list of counts obeys every filter but its own, so it tells what ticking a box would give.
  const [statuses, kinds, words] = [new Map(), new Map(), new Map()];
  const add = (counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1);
  const events = [];
  let negated = 0;
  for (const mark of marks) {
    const [status, kind, word, date] = [filters.status(mark), filters.kind(mark), filters.word(mark), filters.date(mark)];
    mark.matches = status && kind && word && date;
    mark.counts = mark.matches && (filters.negated || !mark.negated);
    if (mark.part || !date) continue;
    if (mark.matches && mark.negated) negated += 1;
    if (mark.negated && !filters.negated) continue;
    if (kind && word) add(statuses, mark.status);
    if (status && word) add(kinds, mark.kind);
    if (status && kind) add(words, mark.folded);
    if (mark.matches) events.push(mark);
  }
  const counted = new Set(events.map((event) => event.article));
  const said = filters.said.filter(Boolean);
  const filtered = form.querySelector(".row :checked") || said.length;
  byId("total").textContent = `${countOf(events.length, "event")} in ${countOf(counted.size, "article")}`;
  byId("negated-note").textContent = negated ? `${countOf(negated, "negated event")} ${filters.negated ? "included" : "left out"}` : "";
  byId("filtered").textContent = filtered ? `Filtered: ${said.join(", ") || "unknown"}` : "";
  showCounts("status", statuses);
  showCounts("class", kinds);
  showWords(words);
  if (times.length) showTimeline(events, filters);
  showArticles(filtered ? [...counted] : [...articles]);
}

function showCounts(name, counts) {
  const most = Math.max(1, ...counts.values());
  for (const box of boxes(name)) {
    const count = counts.get(box.value) ?? 0;
    box.parentNode.querySelector(".count").textContent = number(count);
    box.parentNode.style.setProperty("--share", count / most);
  }
}

function showWords(counts) {
  const common = [...counts].sort((a, b) => b[1] - a[1]).slice(0, COMMON_WORDS);
  const focused = document.activeElement.closest("#words button")?.value;
  const buttons = common.map(([folded, count]) => {
    const words = marks.find((mark) => mark.folded === folded).words.toLowerCase();
    const term = `"${words}"`;
    const pressed = typedTerms().includes(term);
    const onclick = () => {
      form.elements.word.value = (pressed ? typedTerms().filter((other) => other !== term) : [...typedTerms(), term]).join(", ");
      update();
    };
    const name = words.length > 30 ? `${[...words].slice(0, 29).join("")}…` : words;
    const properties = { type: "button", value: folded, ariaPressed: pressed, onclick };
    return element("button", properties, `${name} `, element("span", { className: "count" }, number(count)));
  });
  byId("words").replaceChildren(...buttons);
  buttons.find((button) => button.value === focused)?.focus();
}

function showTimeline(events, { from, to }) {
  const dated = events.filter((event) => Number.isFinite(event.article.time));
  const first = Math.min(Math.max(from, times[0]), times.at(-1));
  const last = Math.max(Math.min(to, times.at(-1)), first);
  const zoom = (...dates) => {
    [form.elements.from.value, form.elements.to.value] = dates;
    update();
  };
  const statuses = boxes("status").map((box) => box.value);
  byId("period").textContent = drawTimeline(byId("chart"), dated, { statuses: statuses.length ? statuses : [""], first, last, zoom });
  const undated = events.length - dated.length;
  byId("undated").textContent = undated ? `Not drawn: ${countOf(undated, "event")} in articles with no readable date.` : "";
}

function showArticles(chosen) {
  for (const article of matching) article.node.classList.remove("matching", "shown");
  const direction = Number(byId("order")?.value ?? 0);
  const key = ({ time }) => (Number.isFinite(time) ? direction * time : direction && Number.MAX_VALUE);
  matching = chosen.sort((a, b) => key(a) - key(b) || a.position - b.position);
  for (const article of matching) article.node.classList.add("matching");
  shown = 0;
  showMore();
}

/** Put an article next in the list, and highlight what matches in it. */
function place(article, position) {
  const previous = matching[position - 1]?.node;
  if (previous && !(previous.compareDocumentPosition(article.node) & Node.DOCUMENT_POSITION_FOLLOWING)) previous.after(article.node);
  const hits = new Set(article.marks.filter((mark) => mark.counts).map((mark) => mark.node.parentNode));
  for (const { node, matches } of article.marks) {
    node.classList.toggle("off", !matches);
    node.parentNode.classList.toggle("hit", hits.has(node.parentNode));
  }
}

function showMore() {
  const end = Math.min(matching.length, shown + PAGE_ARTICLES);
  for (let events = 0; shown < end && events < PAGE_EVENTS; shown += 1) {
    place(matching[shown], shown);
    matching[shown].node.classList.add("shown");
    events += matching[shown].marks.length;
  }
  byId("more").hidden = shown === matching.length;
  byId("more").textContent = `Show more (${countOf(matching.length - shown, "article")} to go)`;
  byId("nothing").hidden = matching.length > 0;
}

for (const control of form.elements) if (control.name) control.addEventListener("input", update);
form.onsubmit = (event) => event.preventDefault();
form.onreset = () => setTimeout(update); // the controls are cleared after this event
byId("order")?.addEventListener("input", update);
for (const name of ["brief", "spelled"]) byId(name).oninput = ({ target }) => document.body.classList.toggle(name, target.checked);
byId("more").onclick = () => {
  const next = matching[shown].node;
  showMore();
  next.tabIndex = -1;
  next.focus();
};
addEventListener("beforeprint", () => matching.forEach(place));
update();
