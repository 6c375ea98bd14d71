"use strict";

const DAY = 86_400_000;
const MOST_COLUMNS = 40;
const MOST_LABELS = 7;

const number = new Intl.NumberFormat("en").format;
const countOf = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const isoDate = (time) => new Date(time).toISOString().split("T")[0];

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A way to number the times by period: `index` of a time, and the `start` of an index. All times are UTC. */
function days(name, size) {
  const monday = 4 * DAY;
  return {
    name,
    index: (time) => Math.floor((time - monday) / (size * DAY)),
    start: (index) => monday + index * size * DAY,
    parts: { day: "numeric", month: "short", year: "numeric" },
  };
}

function months(name, size) {
  return {
    name,
    index: (time) => Math.floor((new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth()) / size),
    start: (index) => new Date(0).setUTCFullYear(0, index * size),
    parts: size < 12 ? { month: "short", year: "numeric" } : { year: "numeric" },
  };
}

const PERIODS = [
  days("day", 1),
  days("week", 7),
  months("month", 1),
  months("quarter", 3),
  months("year", 12),
  months("decade", 120),
  months("century", 1_200),
  months("millennium", 12_000),
];

/** Draw `events` between two times, with a row for each status. Choosing a column calls `zoom(from, to)`. */
function drawTimeline(chart, events, { statuses, first, last, zoom }) {
  const period = PERIODS.find(({ index }) => index(last) - index(first) < MOST_COLUMNS);
  const offset = period.index(first);
  const columns = Array.from({ length: period.index(last) - offset + 1 }, () => statuses.map(() => 0));
  for (const event of events) columns[period.index(event.article.time) - offset][statuses.indexOf(event.status)] += 1;

  const tallest = Math.max(1, ...columns.flat());
  const labelEvery = Math.ceil(columns.length / Math.min(MOST_LABELS, chart.clientWidth / 110));
  const roomForCounts = (chart.clientWidth - 90) / columns.length >= 8 * number(tallest).length;
  const label = new Intl.DateTimeFormat("en-GB", { ...period.parts, timeZone: "UTC" }).format;
  const withStatus = (node, status) => (node.setAttribute("data-status", status), node);

  const buttons = columns.map((counts, column) => {
    const start = period.start(offset + column);
    const from = isoDate(Math.max(start, first));
    const to = isoDate(Math.min(period.start(offset + column + 1) - DAY, last));
    const said = counts.map((count, row) => `${number(count)} ${statuses[row] || "unknown"}`).join(", ");
    const title = `${from === to ? from : `${from} to ${to}`}: ${said}`;
    const button = element("button", { type: "button", title, ariaLabel: title, tabIndex: column ? -1 : 0 });
    button.onclick = () => zoom(from, to);
    counts.forEach((count, row) => {
      const bar = element("i");
      bar.style.setProperty("--share", count && Math.max(count / tallest, 0.04));
      button.append(withStatus(element("span", {}, count && roomForCounts ? number(count) : "", bar), statuses[row]));
    });
    const fits = column === 0 || columns.length - column > labelEvery / 2;
    if (column % labelEvery === 0 && fits) button.append(element("time", {}, label(start)));
    return button;
  });
  buttons.forEach((button, column) => {
    button.onkeydown = ({ key }) => buttons[column + { ArrowLeft: -1, ArrowRight: 1 }[key]]?.focus();
  });
  const names = statuses.map((status) => withStatus(element("span", { className: "key" }, status || "unknown"), status));
  const hadFocus = chart.contains(document.activeElement);
  chart.replaceChildren(element("div", { className: "names" }, ...names), ...buttons);
  if (hadFocus) buttons[0].focus();
  return period.name;
}

